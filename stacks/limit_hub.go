package stacks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
	"github.com/keelson-platform/keelson/internal/operate/limit"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// pinSharedValues keeps a limited update from reaching other clusters through the hub. A chosen cluster's ApplicationSet
// keeps its deployed inputs, apart from that cluster's revision. The cluster's Secret gets all the differences from those.
func (d *deployment) pinSharedValues() error {
	l := d.ledger.Limit
	if l == nil || l.Widened {
		return nil
	}
	sets, documents := map[resource.URN]apitype.ResourceV3{}, map[string]string{}
	for _, set := range l.Sets {
		sets[set.URN] = set
	}
	for _, key := range l.Keys {
		c := d.Cluster(key)
		if d.checkRegistration(c); d.Err() != nil || c.Delivery != ArgoCD {
			continue
		}
		set := sets[l.Sets[key].URN]
		template, document, err := d.rebase(c, limit.Template(set))
		if err != nil {
			return fmt.Errorf("work out how %s differs from the deployed shared values: %w", c.FileKey, err)
		}
		set.Inputs = tree.Merge(set.Inputs, tree.Nest(gitops.TemplatePath, template))
		sets[set.URN], documents[urns.RegistrationName(key)] = set, document
	}
	// This follows the patches, so that a new patch of a set is left out too.
	return d.ctx.RegisterResourceTransform(func(_ context.Context, r *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		for urn, set := range sets {
			if r.Type == string(set.Type) && r.Name == urn.Name() {
				return &pulumi.ResourceTransformResult{Props: pulumi.ToMap(set.Inputs), Opts: r.Opts}
			}
		}
		if r.Type != urns.Secret || documents[r.Name] == "" {
			return nil
		}
		annotations := tree.Get[pulumi.Map](tree.Get[pulumi.Map](r.Props["metadata"])["annotations"])
		annotations[gitops.StepsAnnotation] = pulumi.String(documents[r.Name])
		return &pulumi.ResourceTransformResult{Props: r.Props, Opts: r.Opts}
	})
}

func (d *deployment) rebase(c *Cluster, deployed string) (template, document string, err error) {
	fleet, late := d.gitOpsFleet(), d.targets[c.Key].Late
	definitions, err := pending.Await(d.ctx.Context(), late.Encode(fleet.Definitions(c.Key), tree.JSON))
	if err != nil {
		return "", "", err
	}
	if document, err = pending.Await(d.ctx.Context(), late.Encode(fleet.Document(c.Key), tree.JSON)); err != nil {
		return "", "", err
	}
	return gitops.Rebase(deployed, document, definitions)
}

// checkRegistration refuses what a cluster cannot have unless the objects that all clusters share on the hub change too.
func (d *deployment) checkRegistration(c *Cluster) {
	l, at := d.ledger.Limit, d.file.At("clusters", c.Key)
	deployed := tree.Get[addon.Values](l.OnHub("Secret", gitops.SecretName(d.Name, c.Key)), "metadata", "labels")
	wanted := d.labelsOf(c)
	// Keelson's own labels say which ApplicationSet delivers to the cluster, if any does.
	for label := range tree.Merge(deployed, wanted) {
		if deployed != nil && strings.HasPrefix(label, "keelson.dev/") && deployed[label] != wanted[label] {
			at.Refuse(ledger.WithoutLimit, "its label %s on the hub would change, which --cluster leaves alone", label)
			return
		}
	}
	if c.Delivery != ArgoCD {
		return
	}
	if _, delivered := l.Sets[c.Key]; !delivered {
		at.Refuse("run this without --cluster", "no ApplicationSet on the hub delivers to it yet")
		return
	}
	alone := d.gitOpsFleet()
	alone.Clusters = map[string]*addon.Set{c.Key: c.GitOps}
	for _, project := range alone.Projects() {
		name := tree.Get[string](project, "metadata", "name")
		allowed := tree.Get[[]any](l.OnHub("AppProject", name), "spec", "sourceRepos")
		for _, repo := range tree.Get[[]string](project, "spec", "sourceRepos") {
			if !slices.Contains(allowed, any(repo)) {
				at.Refuse(ledger.WithoutLimit, "needs the repository %s, which the project %s of all clusters does not allow yet", repo, name)
			}
		}
	}
}
