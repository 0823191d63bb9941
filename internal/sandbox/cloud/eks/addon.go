package eks

import (
	"cmp"
	"context"
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// addon is encoded as DescribeAddon's answer.
type addon struct {
	Name          string            `json:"addonName"`
	ARN           string            `json:"addonArn"`
	ClusterName   string            `json:"clusterName"`
	Version       string            `json:"addonVersion"`
	Status        string            `json:"status"`
	Health        health            `json:"health"`
	RoleARN       string            `json:"serviceAccountRoleArn,omitempty"`
	Configuration string            `json:"configurationValues,omitempty"`
	Associations  []string          `json:"podIdentityAssociations,omitempty"`
	CreatedAt     timestamp         `json:"createdAt"`
	ModifiedAt    timestamp         `json:"modifiedAt"`
	Tags          map[string]string `json:"tags"`

	// tooEarly says that its pods came before their association was effective.
	tooEarly bool
}

// addonSettings is what UpdateAddon can change. What is left out stays as it is.
type addonSettings struct {
	idempotent
	Version          string  `json:"addonVersion"`
	RoleARN          *string `json:"serviceAccountRoleArn"`
	Configuration    *string `json:"configurationValues"`
	ResolveConflicts string  `json:"resolveConflicts"`
	Identities       []struct {
		ServiceAccount string `json:"serviceAccount"`
		RoleARN        string `json:"roleArn"`
	} `json:"podIdentityAssociations"`
}

func (s *Service) createAddon(in call, c *cluster) ([]byte, error) {
	request, err := decode[struct {
		addonSettings
		Name string            `json:"addonName"`
		Tags map[string]string `json:"tags"`
	}](in)
	if err != nil {
		return nil, err
	}
	if err := checkAddonName(request.Name); err != nil {
		return nil, err
	}
	if c.addons[request.Name] != nil {
		return nil, inUse("Addon %s already exists in cluster %s.", request.Name, c.Name)
	}
	if err := checkTags(request.Tags); err != nil {
		return nil, err
	}
	a := &addon{
		Name: request.Name, ARN: c.id.arn("addon", request.Name, wire.UUID()), ClusterName: c.Name,
		Version: defaultAddonVersion(c.Version), CreatedAt: s.stamp(), Tags: orEmpty(request.Tags),
		tooEarly: s.pending(c.associationOf(addonNamespace, kindOf(request.Name).serviceAccount)),
	}
	if err := s.configureAddon(in.Context(), c, a, request.addonSettings); err != nil {
		return nil, err
	}
	c.addons[a.Name] = a
	return answer("addon", c.observe(a))
}

func (s *Service) updateAddon(in call, c *cluster) ([]byte, error) {
	a, err := c.addon(in)
	if err != nil {
		return nil, err
	}
	request, err := decode[addonSettings](in)
	if err != nil {
		return nil, err
	}
	if err := s.configureAddon(in.Context(), c, a, request); err != nil {
		return nil, err
	}
	return s.updated(in, c, "AddonUpdate")
}

// configureAddon applies all the settings that are given, or none.
func (s *Service) configureAddon(ctx context.Context, c *cluster, a *addon, given addonSettings) error {
	if given.Version != "" && given.Version != a.Version {
		if err := checkAddonVersion(a.Name, given.Version, c.Version); err != nil {
			return err
		}
	}
	configuration := *cmp.Or(given.Configuration, &a.Configuration)
	if err := yaml.Unmarshal([]byte(configuration), new(map[string]yaml.Node)); err != nil {
		return invalidParameter("configurationValues is not a JSON or YAML object: %v", err)
	}
	var owned []*association
	for _, wanted := range given.Identities {
		if wanted.ServiceAccount != kindOf(a.Name).serviceAccount || len(owned) > 0 {
			return invalidParameter("Addon %s takes no Pod Identity association, or no second one, for service account %q.", a.Name, wanted.ServiceAccount)
		}
		spec := associationSpec{Namespace: addonNamespace, ServiceAccount: wanted.ServiceAccount, RoleARN: wanted.RoleARN}
		next, err := s.newAssociation(ctx, c, spec, a.ARN)
		if err != nil {
			return err
		}
		owned = append(owned, next)
	}

	if given.Identities != nil {
		c.disown(a)
	}
	for _, next := range owned {
		c.associations[next.ID], a.Associations = next, append(a.Associations, next.ARN)
	}
	a.Version, a.RoleARN = cmp.Or(given.Version, a.Version), *cmp.Or(given.RoleARN, &a.RoleARN)
	a.Configuration, a.ModifiedAt = configuration, s.stamp()
	return nil
}

func (c *cluster) disown(a *addon) {
	maps.DeleteFunc(c.associations, func(_ string, other *association) bool { return other.OwnerARN == a.ARN })
	a.Associations = nil
}

// observe brings an add-on's status up to date with the cluster's nodes.
func (c *cluster) observe(a *addon) *addon {
	a.Status, a.Health = active, healthy()
	if kindOf(a.Name).deployment && !c.hasNodes() {
		a.Status, a.Health = degraded, unhealthy("InsufficientNumberOfReplicas", "No replica can be scheduled: the cluster has no nodes.")
	}
	if a.tooEarly {
		a.Status, a.Health = createFailed, unhealthy("InsufficientNumberOfReplicas", NoCredentials)
	}
	a.Health = a.Health.tagged(a.Tags)
	return a
}

func (c *cluster) addon(in call) (*addon, error) {
	if a := c.addons[in.PathValue("addon")]; a != nil {
		return a, nil
	}
	return nil, notFound("No addon: %s found in cluster: %s", in.PathValue("addon"), c.Name)
}

func listAddons(_ call, c *cluster) ([]byte, error) { return answer("addons", sortedKeys(c.addons)) }

func describeAddon(in call, c *cluster) ([]byte, error) {
	a, err := c.addon(in)
	if err != nil {
		return nil, err
	}
	return answer("addon", c.observe(a))
}

func deleteAddon(in call, c *cluster) ([]byte, error) {
	a, err := c.addon(in)
	if err != nil {
		return nil, err
	}
	preserve := in.URL.Query().Get("preserve") == "true"
	if a.Name == cniAddon {
		c.selfManagedCNI = preserve
	}
	c.disown(a)
	delete(c.addons, a.Name)
	a.Status = deleting
	return answer("addon", a)
}
