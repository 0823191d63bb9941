package stacks

// Extrapolated from previews of up to ten clusters, as docs/performance.md describes.
const (
	// previewBaseMB is what a preview takes without any cluster, with 500 to spare.
	previewBaseMB = 1500
	// previewClusterMB is what it takes for each running cluster: mostly the Kubernetes providers' processes.
	previewClusterMB = 150
	// runnerGB is the memory of a usual CI runner.
	runnerGB = 16

	roomyClusters = (runnerGB*1000 - previewBaseMB) / previewClusterMB
)

// checkCapacity warns of a stack that is too large to preview on a usual machine.
func (l *loader) checkCapacity() {
	if n := len(l.Clusters); n > roomyClusters {
		l.file.At("clusters").Warn("split it into stacks that join one hub, or give Pulumi that much memory",
			"a preview of %d running clusters takes about %d GB of memory, and %d GB hold %d",
			n, (previewBaseMB+n*previewClusterMB+999)/1000, runnerGB, roomyClusters)
	}
}
