package cloud

import (
	"testing"
	"time"
)

func TestAnUpgradeCanBeRolledBackForSevenDaysNodesFirst(t *testing.T) {
	const nodes, next, previous = "POST /node-groups/system/update-version", `{"version":"1.35"}`, `{"version":"1.34"}`
	w := newWorld(t).withHub()
	w.addNodes().ok()
	id := w.hub("POST /updates", next).text("update.id")
	w.hub(nodes, next).ok()
	w.hub("GET /updates", "").has("updateIds", `["`+id+`"]`)

	w.hub("POST /updates", previous).refused("Nodegroup system")
	w.hub(nodes, `{"version":"1.33"}`).refused("cannot go back")
	w.hub(nodes, previous).ok()
	w.hub("POST /updates", previous).has("update.type", `"VersionRollback"`)
	w.hub("GET ", "").has("cluster.version", `"1.34"`)
	w.hub("POST /updates", `{"version":"1.33"}`).refused("Unsupported")

	w.hub("POST /updates", next).ok()
	w.ahead.Store(int64(8 * 24 * time.Hour))
	w.hub("POST /updates", previous).refused("Unsupported")
}
