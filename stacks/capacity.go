package stacks

// From BenchmarkRunning/FrugalPreview, as docs/performance.md describes.
const (
	// previewBaseMB is what a preview takes without any cluster, with 500 to spare.
	previewBaseMB = 1320
	// previewClusterMB is what it takes for each running cluster with the whole catalogue.
	previewClusterMB = 137
	// runnerGB is the memory of GitHub's runner for a private repository, and of GitLab's default one.
	runnerGB = 8

	roomyClusters = (runnerGB*1000 - previewBaseMB) / previewClusterMB
)

// checkCapacity warns of a stack that is too large to preview on a usual machine.
func (l *loader) checkCapacity() {
	if n := len(l.Clusters); n > roomyClusters {
		l.file.At("clusters").Warn("split it into stacks that join one hub, or give Pulumi that much memory",
			"a preview of %d running clusters takes up to %d GB of memory, and the %d GB of a usual CI runner hold %d",
			n, (previewBaseMB+n*previewClusterMB+999)/1000, runnerGB, roomyClusters)
	}
}
