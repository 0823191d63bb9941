package readiness

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/helmstate"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

// checkObjects looks at how objects were written, since the server converts them to whichever version it is asked for.
// It asks for the successor, or else it would itself be a client that calls a removed API.
func (c *cluster) checkObjects(ctx context.Context, r *Result) error {
	if err := c.client.Ping(ctx); err != nil {
		return err
	}
	for _, gone := range removals {
		if gone.in <= c.running || gone.in > c.to {
			continue
		}
		for kind := range strings.FieldsSeq(gone.kinds) {
			collection, err := c.client.Locate(ctx, gone.successor, kind, "", "")
			var objects []kube.Meta
			if err == nil {
				objects, err = c.client.ListMeta(ctx, collection)
			}
			r.cannot(kind, kube.IgnoreNotFound(err))
			for _, meta := range objects {
				judgeWriters(r, kind+" "+path.Join(meta.Namespace, meta.Name), meta, gone)
			}
		}
	}
	return nil
}

// judgeWriters blocks for a manifest that is applied. The record of any other write stays long after its client has moved on.
func judgeWriters(r *Result, object string, meta kube.Meta, gone removal) {
	var applied struct{ APIVersion string }
	if json.Unmarshal([]byte(meta.Annotations["kubectl.kubernetes.io/last-applied-configuration"]), &applied) == nil && applied.APIVersion == gone.apiVersion {
		r.add(Blocker, object, "change its manifest to "+gone.instead()+", and apply it", "was last applied as %s", gone)
		return
	}
	for _, write := range meta.ManagedFields {
		switch {
		case write.APIVersion != gone.apiVersion, write.Subresource != "": // A status has no manifest to mend.
		case write.Operation == "Apply":
			r.add(Blocker, object, "change its manifest to "+gone.instead()+", and apply it", "was last applied by %s as %s", write.Manager, gone)
		default:
			r.add(Warning, object, "make sure that it now writes "+gone.instead(), "was once written by %s as %s", write.Manager, gone)
		}
	}
}

// checkReleases reads Helm's records, since Helm cannot upgrade a release whose manifest has an API that is not served.
func (c *cluster) checkReleases(ctx context.Context, r *Result) error {
	releases, err := helmstate.Installed(ctx, c.client)
	for _, release := range releases {
		if release.Running() == 0 {
			continue
		}
		object := "Helm release " + release.Namespace + "/" + release.Name
		record, err := release.Current(ctx, c.client)
		r.cannot(object, err)
		objects, err := record.Objects()
		r.cannot(object, err)
		c.judgeManifest(r, object, objects, "before the cluster, upgrade the release to a chart that has %s", true)
	}
	return err
}

// judgeManifest blocks if it is sure of the objects, and the API is still served. The fix takes the successor.
func (c *cluster) judgeManifest(r *Result, owner string, objects []addon.Object, fix string, sure bool) {
	for _, object := range objects {
		if gone, found := removed(tree.Get[string](object, "apiVersion"), tree.Get[string](object, "kind"), c.to); found {
			r.add(blockerIf(sure && gone.in > c.running), owner, fmt.Sprintf(fix, gone.instead()),
				"has %s %s as %s", tree.Get[string](object, "kind"), tree.Get[string](object, "metadata", "name"), gone)
		}
	}
}

var metricLabel = regexp.MustCompile(`(\w+)="([^"]*)"`)

// checkClients reads what one of the cluster's API servers has been asked for since it started.
func (c *cluster) checkClients(ctx context.Context, r *Result) error {
	metrics, err := c.client.Metrics(ctx)
	if kube.IsForbidden(err) { // No access policy but the administrators' has that right.
		r.add(Warning, c.object(), "check as an admin, or go by EKS's insights, which report the same calls", "not checked: you may not read /metrics")
		return nil
	}
	for line := range strings.Lines(metrics) {
		if !strings.HasPrefix(line, "apiserver_requested_deprecated_apis{") {
			continue
		}
		labels := map[string]string{}
		for _, match := range metricLabel.FindAllStringSubmatch(line, -1) {
			labels[match[1]] = match[2]
		}
		if in, planned := eksversion.Parse(labels["removed_release"]); planned && in > c.running && in <= c.to {
			r.add(Blocker, "API "+path.Join(labels["group"], labels["version"], labels["resource"]),
				"upgrade the client, which EKS's insights or the audit log name; then skip this check, since the API server remembers a call until it restarts",
				"has been called, and %s removes it", in)
		}
	}
	return err
}
