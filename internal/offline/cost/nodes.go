package cost

import (
	"cmp"
	"math"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/declare/dryrun"
)

const notPlanned = "the plan does not tell what they are"

// diskCharges holds what a type of volume costs besides its size. Each is for the part of a setting between two bounds.
var diskCharges = map[string][]struct {
	setting  string
	from, to int
	charge
}{
	"gp3": {
		{"iops", 3000, math.MaxInt, charge{name: "gp3 disks, IOPS over 3,000", row: "gp3-IOPS", factor: 1}},
		{"throughput", 125, math.MaxInt, charge{name: "gp3 disks, MiB/s over 125", row: "gp3-GiBps", factor: 1.0 / 1024}},
	},
	"io1": {{"iops", 0, math.MaxInt, charge{name: "io1 disks, IOPS", row: "io1-IOPS", factor: 1}}},
	"io2": {
		{"iops", 0, 32000, charge{name: "io2 disks, IOPS", row: "io2-Tier1IOPS", factor: 1}},
		{"iops", 32000, 64000, charge{name: "io2 disks, IOPS over 32,000", row: "io2-Tier2IOPS", factor: 1}},
		{"iops", 64000, math.MaxInt, charge{name: "io2 disks, IOPS over 64,000", row: "io2-Tier3IOPS", factor: 1}},
	},
}

func number(inputs any, path ...string) int { return int(tree.Get[float64](inputs, path...)) }

// countNodes takes a group at its starting size, and with the first of its instance types, which EKS tries first.
func (e estimator) countNodes(r dryrun.Resource) {
	template := e.templates[cmp.Or(tree.Get[string](r.Inputs, "launchTemplate", "id"), tree.Get[string](r.Inputs, "launchTemplate", "name"))]
	instanceType := tree.Get[string](template, "instanceType")
	if listed := tree.Get[[]any](r.Inputs, "instanceTypes"); len(listed) > 0 {
		instanceType = tree.Get[string](listed[0])
	}
	nodes := number(r.Inputs, "scalingConfig", "desiredSize")
	switch capacity := cmp.Or(tree.Get[string](r.Inputs, "capacityType"), "ON_DEMAND"); {
	case instanceType == "": // A group that Keelson has taken over keeps its own.
		e.add(r, 1, charge{name: "node groups of unknown machines", noPrice: notPlanned})
		return
	case capacity != "ON_DEMAND":
		e.add(r, nodes, charge{name: instanceType + " nodes, " + capacity, noPrice: "only on-demand instances have a list price"})
	case strings.HasPrefix(tree.Get[string](r.Inputs, "amiType"), "WINDOWS"):
		e.add(r, nodes, charge{name: instanceType + " nodes, Windows", noPrice: "the table is for Linux"})
	default:
		e.add(r, nodes, hourly(instanceType+" nodes", instanceType))
	}
	devices := tree.Get[[]any](template, "blockDeviceMappings")
	if len(devices) == 0 {
		devices = []any{map[string]any{"ebs": map[string]any{}}} // The image's own disk is still there.
	}
	for _, device := range devices {
		if disk := tree.Get[map[string]any](device, "ebs"); disk != nil {
			e.countDisks(r, nodes, disk)
		}
	}
}

func (e estimator) countDisks(r dryrun.Resource, disks int, disk map[string]any) {
	kind, size := tree.Get[string](disk, "volumeType"), number(disk, "volumeSize")
	if kind == "" || size == 0 {
		e.add(r, disks, charge{name: "disks of unknown type or size", noPrice: notPlanned})
		return
	}
	e.add(r, disks*size, charge{name: kind + " disks, GiB", row: kind + "-GB", factor: 1})
	for _, c := range diskCharges[kind] {
		e.add(r, disks*(min(number(disk, c.setting), c.to)-c.from), c.charge)
	}
}
