package teardown

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

const concurrentClusters = 16

// Stack is what a stack's state says that a teardown must take care of. It goes by the resources and not by the
// outputs or the markers, which a stack that never came up in full lacks.
type Stack struct {
	Name, Region string
	// Clusters are those that the stack created.
	Clusters []Cluster
	// HubKubeconfig is empty once nothing of the stack is left on the hub.
	HubKubeconfig string
	Joins         bool

	resources []apitype.ResourceV3
	zone      Zone
	// ownZone is the name of the zone, if the stack created it.
	ownZone string
	// existing holds, by key, the kubeconfigs of the clusters that stay, and providers each cluster's provider's URN.
	existing, providers map[string]string
}

// Read goes through a stack's resources. hubKey is empty for a stack that joins a hub, and zoneID for one that does not
// use an existing zone.
func Read(name, region, hubKey, zoneID string, resources []apitype.ResourceV3) *Stack {
	s := &Stack{
		Name: name, Region: region, Joins: hubKey == "", resources: resources,
		zone: Zone{zoneID, region}, existing: map[string]string{}, providers: map[string]string{},
	}
	var created []string
	kubeconfigs := map[string]string{}
	for _, r := range resources {
		key, parent := r.URN.Name(), ""
		if r.Parent != "" {
			parent = string(r.Parent.Type())
		}
		switch kubeconfig := tree.Get[string](r.Inputs, "kubeconfig"); {
		case r.Type == "keelson:cluster:Cluster":
			created = append(created, key)
		case r.Type == "aws:route53/zone:Zone" && parent == "keelson:dns:Zone" && key == "dns":
			s.zone.ID, s.ownZone = string(r.ID), tree.Get[string](r.Inputs, "name")
		case r.Type != "pulumi:providers:kubernetes":
		case parent == "keelson:argocd:Membership":
			s.HubKubeconfig, s.Joins = kubeconfig, true
		case parent == "keelson:cluster:Existing":
			s.existing[key] = kubeconfig
			fallthrough
		case parent == "keelson:cluster:Cluster":
			kubeconfigs[key], s.providers[key] = kubeconfig, string(r.URN)
		}
	}
	s.HubKubeconfig = cmp.Or(s.HubKubeconfig, kubeconfigs[hubKey])
	slices.Sort(created)
	for _, key := range created {
		s.Clusters = append(s.Clusters, Cluster{
			Stack: name, Key: key, Name: names.Cluster(name, key), Kubeconfig: kubeconfigs[key], HubKubeconfig: s.HubKubeconfig, Zone: s.zone,
		})
	}
	return s
}

// Clear clears the clusters side by side. One that fails does not stop the others.
func (s *Stack) Clear(ctx context.Context, timeout time.Duration, say Progress) error {
	return s.each(func(_ int, c Cluster) error { return c.Clear(ctx, timeout, say) })
}

// Registrations returns the URNs of the Secrets that Clear deletes.
func (s *Stack) Registrations() (urns []string) {
	for _, r := range s.resources {
		if r.URN.QualifiedType() == "keelson:argocd:Registration$kubernetes:core/v1:Secret" &&
			slices.ContainsFunc(s.Clusters, func(c Cluster) bool { return r.URN.Name() == c.Key+"/registration" }) {
			urns = append(urns, string(r.URN))
		}
	}
	return urns
}

// Providers returns the URNs of the clusters' Kubernetes providers.
func (s *Stack) Providers() (urns []string) {
	for _, c := range s.Clusters {
		if urn := s.providers[c.Key]; urn != "" {
			urns = append(urns, urn)
		}
	}
	return urns
}

// Survey says what Clear would do.
func (s *Stack) Survey(ctx context.Context) ([]string, error) {
	lines := make([][]string, len(s.Clusters))
	err := s.each(func(i int, c Cluster) (err error) {
		if lines[i], err = c.Survey(ctx); err != nil && s.providers[c.Key] != "" {
			err = fmt.Errorf("%w\nIf EKS no longer has %s, forget what was in it: pulumi state delete --target-dependents '%s'", err, c.Name, s.providers[c.Key])
		}
		return err
	})
	return slices.Concat(lines...), err
}

func (s *Stack) each(do func(int, Cluster) error) error {
	errs := make([]error, len(s.Clusters))
	var all errgroup.Group
	all.SetLimit(concurrentClusters)
	for i, c := range s.Clusters {
		all.Go(func() error {
			errs[i] = do(i, c)
			return nil
		})
	}
	_ = all.Wait() // none fails
	return errors.Join(errs...)
}

// named returns the Pulumi names of the chosen resources.
func (s *Stack) named(chosen func(apitype.ResourceV3) bool) []string {
	var found []string
	for _, r := range s.resources {
		if chosen(r) {
			token := string(r.Type)
			found = append(found, token[strings.LastIndex(token, ":")+1:]+" "+cmp.Or(tree.Get[string](r.Inputs, "name"), r.URN.Name()))
		}
	}
	return found
}

// ofTypes names those of some types that a destroy deletes.
func (s *Stack) ofTypes(prefixes ...string) []string {
	return s.named(func(r apitype.ResourceV3) bool {
		return !r.External && !r.RetainOnDelete &&
			slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(string(r.Type), prefix) })
	})
}

func (s *Stack) clusterNames() []string {
	var all []string
	for _, c := range s.Clusters {
		all = append(all, c.Name)
	}
	return all
}
