package catalog

import "github.com/Masterminds/semver/v3"

// kubernetesFor returns an add-on's Kubernetes function. The table maps ranges of chart versions, which must not
// overlap, to the Kubernetes versions that they support. A version outside the table is not judged.
func kubernetesFor(table map[string]string) func(string) string {
	ranges := map[*semver.Constraints]string{}
	for charts, kubernetes := range table {
		if constraint, err := semver.NewConstraint(charts); err == nil {
			ranges[constraint] = kubernetes
		}
	}
	return func(chartVersion string) string {
		version, err := semver.NewVersion(chartVersion)
		if err != nil {
			return ""
		}
		for charts, kubernetes := range ranges {
			if charts.Check(version) {
				return kubernetes
			}
		}
		return ""
	}
}
