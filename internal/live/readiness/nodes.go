package readiness

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

const (
	groupLabel   = "eks.amazonaws.com/nodegroup"
	computeLabel = "eks.amazonaws.com/compute-type"
	poolLabel    = "karpenter.sh/nodepool"

	// Kubernetes deprecates kube-proxy's IPVS mode with the first of these, and plans to switch it off with the second.
	ipvsDeprecated, ipvsOff eksversion.Version = 35, 40
)

type node struct {
	Metadata kube.Meta
	Status   struct {
		NodeInfo struct{ KubeletVersion string }
	}
}

func (n node) version() (eksversion.Version, bool) {
	return eksversion.OfRelease(n.Status.NodeInfo.KubeletVersion)
}

func (c *cluster) nodes(ctx context.Context) ([]node, error) {
	return once(c.survey, "nodes of "+c.spec.Name, func() ([]node, error) { return kube.List[node](ctx, c.client, kube.Resource("v1", "nodes")) })
}

// judgeSkew blocks for a kubelet or kube-proxy that the new control plane would not serve, and warns of one that lags now.
func (c *cluster) judgeSkew(r *Result, object string, has eksversion.Version, fix string) {
	if has < c.to-eksversion.MaxNodeLag && c.running < c.to {
		r.add(Blocker, object, fix, "runs %s, more than %d minor versions behind %s", has, eksversion.MaxNodeLag, c.to)
	} else if has > c.running {
		r.add(blockerIf(has > c.to), object, fmt.Sprintf("take it back to %s", c.running), "runs %s, which is newer than the control plane", has)
	} else if has < c.running {
		r.add(Warning, object, fix, "runs %s, behind the control plane's %s", has, c.running)
	}
}

func (c *cluster) checkNodes(ctx context.Context, r *Result) error {
	groups := map[string]string{}
	for _, g := range c.groups {
		groups[g.NodegroupName] = g.Version
		if has, known := eksversion.Parse(g.Version); known && g.AMIType != "CUSTOM" { // The nodes of that tell better.
			c.judgeSkew(r, g.object(), has, fmt.Sprintf("bring it to %s first: EKS may refuse to upgrade a control plane while a group lags", c.running))
		}
		if strings.HasPrefix(g.AMIType, "AL2_") && c.to >= eksversion.LastAL2 {
			r.add(blockerIf(g.rolls && c.to > eksversion.LastAL2), g.object(), "add a group with AL2023 or Bottlerocket, and move the pods there",
				"runs Amazon Linux 2, which has no image after %s", eksversion.LastAL2)
		}
		if g.AMIType == "CUSTOM" {
			delete(groups, g.NodegroupName)
		}
	}
	nodes, err := c.nodes(ctx)
	for _, n := range nodes {
		if has, known := n.version(); known && groups[n.Metadata.Labels[groupLabel]] != has.String() {
			object, fix := n.owner()
			c.judgeSkew(r, object, has, fix)
		}
	}
	return err
}

// owner names the nodes that are replaced together with this one, and says how.
func (n node) owner() (object, fix string) {
	switch labels := n.Metadata.Labels; {
	case labels[computeLabel] == "fargate":
		return "Fargate node " + n.Metadata.Name, "restart its pod, which then gets a node of the control plane's version"
	case labels[computeLabel] == "auto":
		return "a node of Auto Mode's pool " + labels[poolLabel], "remove the disruption budget or annotation that keeps EKS from replacing it"
	case labels[poolLabel] != "":
		return "a node of Karpenter's pool " + labels[poolLabel], "give its node class a newer image, or remove what keeps Karpenter from replacing it"
	case labels[groupLabel] != "":
		return "a node of group " + labels[groupLabel], "give the group a newer image, and roll it"
	}
	return "node " + n.Metadata.Name, "replace it with one of the control plane's version"
}

var (
	imageVersion = regexp.MustCompile(`/kube-proxy[^/]*:(v1\.\d+\.)`)
	ipvsMode     = regexp.MustCompile(`(?m)^\s*mode:\s*["']?ipvs`)
)

// checkProxy passes a cluster without kube-proxy, such as one in Auto Mode.
func (c *cluster) checkProxy(ctx context.Context, r *Result) error {
	const object = "DaemonSet kube-system/kube-proxy"
	var proxy workload
	if err := c.client.Get(ctx, daemonSets.In("kube-system").Named("kube-proxy"), &proxy); err != nil {
		return kube.IgnoreNotFound(err)
	}
	var images []string
	for _, container := range proxy.Spec.Template.Spec.Containers {
		images = append(images, container.Image)
	}
	if match := imageVersion.FindStringSubmatch(strings.Join(images, " ")); match == nil {
		r.add(Warning, object, "compare its version with the control plane's yourself", "not checked: no tag of its images names a version")
	} else if has, known := eksversion.OfRelease(match[1]); known {
		c.judgeSkew(r, object, has, fmt.Sprintf("update it to a release of %s, with an entry in eksAddons that has no older pin", c.running))
	}
	var settings struct{ Data struct{ Config string } }
	err := c.client.Get(ctx, kube.Resource("v1", "configmaps").In("kube-system").Named("kube-proxy-config"), &settings)
	if ipvsMode.MatchString(settings.Data.Config) && c.to >= ipvsDeprecated {
		r.add(blockerIf(c.to >= ipvsOff), object, "set its mode to nftables or iptables", "uses IPVS, which is deprecated since %s, and off from %s", ipvsDeprecated, ipvsOff)
	}
	return kube.IgnoreNotFound(err)
}
