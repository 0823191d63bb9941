package tests

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/offline/plan"
)

// setFleet makes dev a stack of a hub and n-1 more clusters, with these add-ons on each.
func (p *project) setFleet(n int, addons string) {
	clusters := "clusters:\n\thub: {version: \"1.35\"}"
	for i := 1; i < n; i++ {
		clusters += fmt.Sprintf("\n\tc%d: {version: \"1.35\"}", i)
	}
	p.set("dev", clusters, addons, `dns: {zone: dev.example.com, parent: {zoneId: Z0PARENT}}`)
}

// cost is what one run of a command took.
type cost struct {
	wall, cpu time.Duration
	// megabytes is the peak of the command and all that it starts.
	megabytes float64
}

// measure runs a command, which must succeed.
func (p *project) measure(args ...string) cost {
	p.t.Helper()
	began := time.Now()
	r := p.start(args...)
	peak := peakMegabytes(r)
	r.exits(0)
	return cost{time.Since(began), r.cmd.ProcessState.UserTime() + r.cmd.ProcessState.SystemTime(), peak}
}

// median runs a command several times, and returns the run in the middle by time.
func (p *project) median(runs int, args ...string) cost {
	p.t.Helper()
	costs := make([]cost, runs)
	for i := range costs {
		costs[i] = p.measure(args...)
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.wall - b.wall) })
	return costs[runs/2]
}

func (c cost) report(b *testing.B) {
	b.ReportMetric(0, "ns/op") // it would include the set-up
	b.ReportMetric(c.wall.Seconds(), "s")
	b.ReportMetric(c.megabytes, "MB")
}

func BenchmarkPlan(b *testing.B) {
	p := newProject(b)
	p.useCharts(fixture.Upstream(b))
	p.setFleet(10, wholeCatalogue)
	ten := p.median(3, "plan", "dev")
	p.setFleet(100, wholeCatalogue)
	hundred := p.median(3, "plan", "dev")
	hundred.report(b)
	b.ReportMetric(hundred.wall.Seconds()/ten.wall.Seconds(), "time/ten")
	b.ReportMetric(hundred.cpu.Seconds()/ten.cpu.Seconds(), "cpu/ten")
	b.ReportMetric(hundred.megabytes/ten.megabytes, "memory/ten")
	b.ReportMetric(float64(len(decode[plan.Plan](b, p.ok("plan", "dev", "--json")).Resources)), "resources")
}

var previewSizes = flag.String("preview.clusters", "2,10", "sizes of the stacks that BenchmarkPreview previews")

// BenchmarkPreview previews from empty state.
func BenchmarkPreview(b *testing.B) {
	p := newSandbox(b)
	p.setFleet(1, wholeCatalogue)
	p.ok("preview", "dev", "--sandbox") // starts the sandbox, and bootstraps the stack
	for size := range strings.SplitSeq(*previewSizes, ",") {
		n, err := strconv.Atoi(size)
		must(b, err)
		p.setFleet(n, wholeCatalogue)
		b.Run(size, func(b *testing.B) {
			p := *p
			p.t = b
			p.measure("preview", "dev", "--sandbox").report(b)
		})
	}
}

// BenchmarkUp brings up the shipped dev stack in a new sandbox, and then again with nothing to change.
func BenchmarkUp(b *testing.B) {
	p := newSandbox(b)
	p.env = slices.DeleteFunc(p.env, func(pair string) bool { return strings.HasPrefix(pair, "PULUMI_SKIP_CHECKPOINTS=") })
	first := p.measure("up", "dev", "--sandbox")
	p.wantNoChanges("dev")
	p.measure("up", "dev", "--sandbox").report(b)
	b.ReportMetric(first.wall.Seconds(), "first-s")
}

// BenchmarkMemoryPerCluster adds up what a preview needs for one more cluster, and what it needs besides once that
// cluster runs, when its provider holds the schema of all its CRDs.
func BenchmarkMemoryPerCluster(b *testing.B) {
	const many = 11
	p := newSandbox(b)
	p.useCharts(fixture.Upstream(b))
	p.set("dev")
	zone := p.createZone("dev", "dev.example.com")
	megabytes := func(n int) float64 {
		p.setFleet(n, wholeCatalogue)
		p.set("dev", `dns: {zone: dev.example.com, zoneId: `+zone+`, delegated: true}`)
		return p.measure("preview", "dev", "--sandbox").megabytes
	}
	fleet, hub := megabytes(many), megabytes(1)
	p.up("dev")
	planned, running := (fleet-hub)/(many-1), megabytes(1)-hub
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(hub-planned, "base-MB")
	b.ReportMetric(planned, "MB/new-cluster")
	b.ReportMetric(planned+running, "MB/running-cluster")
}
