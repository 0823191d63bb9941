package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// spareBytes is how much garbage a large heap may gather before it is collected.
const spareBytes = 400 << 20

// paceCollector trades memory for time while the heap is small: at Go's default, collecting takes a quarter of the time
// of a plan. It runs again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(gcPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// gcPercent has a floor, unlike a memory limit, so that no heap is large enough to be collected without pause.
func gcPercent(liveBytes uint64) int {
	return int(min(250, max(50, 100*spareBytes/max(1, liveBytes))))
}
