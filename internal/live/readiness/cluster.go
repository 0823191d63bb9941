package readiness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/live/doctor"
	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/stacks"
)

// callsAtOnce keeps well below the rate at which EKS throttles.
const callsAtOnce = 8

type caller = func(ctx context.Context, region, operation string, in awscli.Input, out any) error

// survey holds what the clusters of one examination share.
type survey struct {
	Request
	clusters []*stacks.Cluster
	call     caller
	connect  func(kubeconfig string) (*kube.Client, error)
	quotas   *doctor.Usage
	rendered func() ([]chartcheck.Rendered, error)

	// answers holds a function that returns the answer, by question.
	answers sync.Map
	slots   chan struct{}
}

func newSurvey(ctx context.Context, req Request, call caller) *survey {
	s := &survey{Request: req, call: call, connect: kube.Connect, quotas: &doctor.Usage{Region: req.Stack.Spec.Region}, slots: make(chan struct{}, callsAtOnce)}
	for _, c := range req.Stack.Clusters {
		if _, wanted := req.To[c.Key]; wanted {
			s.clusters = append(s.clusters, c)
		}
	}
	s.rendered = sync.OnceValues(func() ([]chartcheck.Rendered, error) { return s.render(ctx) })
	return s
}

// once answers each question one time, for all checks and clusters.
func once[T any](s *survey, question string, answer func() (T, error)) (T, error) {
	known, _ := s.answers.LoadOrStore(question, sync.OnceValues(answer))
	return known.(func() (T, error))()
}

// ask makes a call to AWS.
func (s *survey) ask(ctx context.Context, operation string, in awscli.Input, out any) error {
	answer, err := once(s, fmt.Sprint(operation, in), func() (answer json.RawMessage, err error) {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
		err = s.call(ctx, s.Stack.Spec.Region, operation, in, &answer)
		return answer, err
	})
	if err != nil {
		return err
	}
	return json.Unmarshal(answer, out)
}

// cluster is one cluster, while it is examined.
type cluster struct {
	*survey
	spec        *stacks.Cluster
	running, to eksversion.Version
	client      *kube.Client
	groups      []group
	plane       struct {
		condition
		Version, Endpoint       string
		CertificateAuthority    struct{ Data string }
		ResourcesVpcConfig      struct{ SubnetIDs []string }
		KubernetesNetworkConfig struct{ IPFamily string }
	}
}

// condition is how EKS says that a cluster, a node group or an add-on is doing.
type condition struct {
	Status string
	Health struct {
		Issues []struct{ Code, Message string }
	}
}

// group is a managed node group, as EKS describes it.
type group struct {
	condition
	NodegroupName, Version, AMIType, CapacityType string
	InstanceTypes, Subnets                        []string
	DiskSize                                      int
	LaunchTemplate                                struct{ ID, Version string }
	ScalingConfig                                 struct{ DesiredSize int }
	UpdateConfig                                  struct {
		MaxUnavailable, MaxUnavailablePercentage int
		UpdateStrategy                           string
	}

	// rolls says that the upgrade replaces its nodes, and forced that it does so whatever their pods' budgets say.
	rolls, forced bool
}

func (c *cluster) object() string { return "cluster " + c.spec.Name }
func (g group) object() string    { return "node group " + g.NodegroupName }

// managed reports whether Keelson upgrades the cluster.
func (c *cluster) managed() bool { return c.spec.Existing == "" || c.spec.Manage }

// read finds the control plane and the node groups, which say how far the upgrade has come.
func (c *cluster) read(ctx context.Context) (err error) {
	if err := c.ask(ctx, "eks describe-cluster", awscli.Input{"name": c.spec.Name}, &struct{ Cluster any }{&c.plane}); err != nil {
		return err
	}
	c.running, _ = eksversion.Parse(c.plane.Version)
	config := kubeconfig.EKS{Name: c.spec.Name, Region: c.Stack.Spec.Region, Endpoint: c.plane.Endpoint, CA: c.plane.CertificateAuthority.Data}
	if c.client, err = c.connect(config.String()); err != nil {
		return fmt.Errorf("reach the cluster, which is %s: %w", c.plane.Status, err)
	}
	var listed struct{ Nodegroups []string }
	if err := c.ask(ctx, "eks list-nodegroups", awscli.Input{"clusterName": c.spec.Name}, &listed); err != nil {
		return err
	}
	c.groups = make([]group, len(listed.Nodegroups))
	var calls errgroup.Group
	for i, name := range listed.Nodegroups {
		calls.Go(func() error {
			defer c.plan(&c.groups[i])
			return c.ask(ctx, "eks describe-nodegroup", awscli.Input{"clusterName": c.spec.Name, "nodegroupName": name}, &struct{ Nodegroup any }{&c.groups[i]})
		})
	}
	return calls.Wait()
}

// plan works out what the upgrade does to a group. Whoever upgrades a cluster that Keelson does not is taken to roll them all.
func (c *cluster) plan(g *group) {
	has, _ := eksversion.Parse(g.Version)
	g.rolls = !c.managed() && has < c.to
	for key, spec := range c.spec.NodeGroups {
		if spec.Existing == g.NodegroupName || spec.Existing == "" && strings.HasPrefix(g.NodegroupName, names.NodeGroupPrefix(key)) {
			wanted, _ := eksversion.Parse(cmp.Or(spec.Version, c.to.String()))
			if g.rolls, g.forced = has < wanted, spec.Update.Force; g.AMIType == "CUSTOM" {
				g.rolls = spec.AMI != "" && c.running < c.to // It is taken to get a new image along with the control plane.
			}
		}
	}
}
