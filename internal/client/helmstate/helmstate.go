// Package helmstate reads what Helm has recorded of a release in a cluster.
package helmstate

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

// Release is the history of a release, in short. A release that Helm does not know has revision 0.
type Release struct {
	Namespace, Name string
	// Revision and Status are those of the latest attempt.
	Revision int
	Status   string
	// Deployed is the revision that last succeeded, or 0.
	Deployed int
}

// Read returns a release's state, from the labels of the Secrets that Helm keeps.
func Read(ctx context.Context, client *kube.Client, namespace, name string) (Release, error) {
	release := Release{Namespace: namespace, Name: name}
	secrets, err := client.ListMeta(ctx, release.history())
	if err != nil {
		return release, fmt.Errorf("read the history of release %s: %w", name, err)
	}
	for _, secret := range secrets {
		labels := secret.Labels
		revision, err := strconv.Atoi(labels["version"])
		if err != nil {
			continue
		}
		if revision > release.Revision {
			release.Revision, release.Status = revision, labels["status"]
		}
		if labels["status"] == "deployed" {
			release.Deployed = max(release.Deployed, revision)
		}
	}
	return release, nil
}

func (r Release) history() kube.Ref {
	return kube.Secrets.In(r.Namespace).Labelled("owner=helm,name=" + r.Name)
}

// Stuck returns an error that names the way out, if Helm holds the release locked.
func (r Release) Stuck() error {
	if !strings.HasPrefix(r.Status, "pending-") && r.Status != "uninstalling" {
		return nil
	}
	recovery := fmt.Sprintf("helm rollback %s %d --namespace %s", r.Name, r.Deployed, r.Namespace)
	if r.Deployed == 0 || r.Status == "uninstalling" {
		recovery = fmt.Sprintf("helm uninstall %s --namespace %s", r.Name, r.Namespace)
	}
	return fmt.Errorf("release %s/%s is stuck in %s at revision %d; if no other run is at work on it, run `%s`, then up again",
		r.Namespace, r.Name, r.Status, r.Revision, recovery)
}
