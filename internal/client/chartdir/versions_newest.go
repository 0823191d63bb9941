package chartdir

import (
	"cmp"
	"context"
	"fmt"

	"github.com/Masterminds/semver/v3"
)

// maxDownloads bounds a search in a registry, whose list of tags does not say what a version supports.
const maxDownloads = 20

// Choice is the outcome of a search for a version that suits a cluster.
type Choice struct {
	// Version is the newest that suits, or empty if none does.
	Version string
	// Obstacle says why the newest of all does not suit. It is empty if that does.
	Obstacle string
}

// NewestFor finds the first of the versions that suits all of these Kubernetes versions, such as "1.35". It goes by the
// chart's kubeVersion and by supported, which is an add-on's Kubernetes function and may be nil. It reads no more
// charts than it must.
func NewestFor(versions []Version, supported func(chartVersion string) string, kubernetes ...string) (Choice, error) {
	var choice Choice
	downloads := 0
	for _, v := range versions {
		if obstacle := v.unsupported(supported, kubernetes); obstacle != "" {
			choice.Obstacle = cmp.Or(choice.Obstacle, obstacle)
			continue
		}
		if v.lazy {
			downloads++
		}
		if downloads > maxDownloads {
			choice.Obstacle += fmt.Sprintf(" (the search gave up after %d versions)", maxDownloads)
			break
		}
		kubeVersion, err := v.KubeVersion()
		if err != nil {
			return Choice{}, err
		}
		if err = supports(&Chart{Name: v.chart, Version: v.Name, KubeVersion: kubeVersion}, kubernetes); err == nil {
			choice.Version = v.Name
			break
		}
		choice.Obstacle = cmp.Or(choice.Obstacle, err.Error())
	}
	return choice, nil
}

// unsupported says what an add-on knows against this version of its chart, or returns "".
func (v Version) unsupported(supported func(string) string, kubernetes []string) string {
	if supported == nil {
		return ""
	}
	constraint, err := semver.NewConstraint(supported(v.Name))
	if err != nil { // The add-on knows nothing of this version. Loading a stack reports a constraint that is wrong.
		return ""
	}
	for _, minor := range kubernetes {
		if version, err := semver.NewVersion(minor); err == nil && !constraint.Check(version) {
			return fmt.Sprintf("chart %s %s needs Kubernetes %q, but the cluster has %s", v.chart, v.Name, supported(v.Name), minor)
		}
	}
	return ""
}

func supports(chart *Chart, kubernetes []string) error {
	for _, minor := range kubernetes {
		if err := chart.CheckKubernetes(minor); err != nil {
			return err
		}
	}
	return nil
}

// Newest returns the newest stable version of a chart that supports all of these Kubernetes versions. It signs in as Pull
// does. Where that is left to helm, it considers only the version that helm takes for the newest.
func Newest(ctx context.Context, ref Ref, kubernetes []string) (string, error) {
	versions, err := Versions(ctx, Ref{Repo: ref.Repo, Name: ref.Name})
	if err != nil {
		return "", err
	}
	choice, err := NewestFor(versions, nil, kubernetes...)
	if err != nil || choice.Version != "" {
		return choice.Version, err
	}
	return "", fmt.Errorf("find the newest version of %s in %s: %s", ref.Name, ref.Repo,
		cmp.Or(choice.Obstacle, "it has no stable version: name one with --version"))
}
