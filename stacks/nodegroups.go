package stacks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

const (
	systemGroup = "system"
	// maxNodes is EKS's default quota for one group.
	maxNodes = 450
	// highlyAvailableNodes is what the hub's Redis needs, whose replicas refuse to share a node.
	highlyAvailableNodes = 3
)

var (
	imageFormat = formats.New(`[0-9]+\.[0-9]+\.[0-9]+-[0-9a-z]+`, "the release of an EKS-optimised image", "1.35.0-20260101")
	// A kubelet may not give itself labels in Kubernetes' own namespaces, so such a node would never join.
	reservedNodeLabel = regexp.MustCompile(`^([-a-z0-9.]+\.)?(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)/`)

	defaultInstanceTypes = map[cluster.Arch][]string{cluster.AMD64: {"m6i.large"}, cluster.ARM64: {"m7g.large"}}
)

// resolveNodeGroups gives a cluster the system group and those of the stack file, each over the environment's defaults.
func (l *loader) resolveNodeGroups(c *Cluster) {
	section := l.layersOf(c, "nodeGroups")
	for _, layer := range section {
		layer.ExpectMap()
	}
	c.NodeGroups = map[string]cluster.NodeGroup{}
	untainted := 0
	for _, name := range c.groupNames(section) {
		if _, done := c.NodeGroups[name]; done {
			continue
		}
		group, entry := l.Profile.NodeGroup, section.below(name)
		checkFormat(entry.at(), name, nameFormat)
		if entry.at("existing").IsSet() {
			c.NodeGroups[name] = l.checkExistingGroup(entry, c)
			continue
		}
		for _, layer := range entry {
			stackfile.Decoder{}.Decode(layer, &group)
		}
		if len(group.InstanceTypes) == 0 {
			group.InstanceTypes = defaultInstanceTypes[group.Arch]
		}
		l.checkNodeGroup(entry, group, c.Version)
		l.checkNodes(entry, group, c)
		c.NodeGroups[name] = group
		if takesAddons(group) {
			untainted += group.Size
		}
	}
	need := 1
	if c.Hub && l.Profile.HighAvailability {
		need = highlyAvailableNodes
	}
	if untainted < need && c.AutoMode == nil && c.Existing == "" {
		section.at().Refuse("give a group without taints a larger size, or use addonsOnly instead of a taint", "%s has %d nodes without taints, and its add-ons need at least %d", c.FileKey, max(0, untainted), need)
	}
}

func (l *loader) checkNodeGroup(entry layers, group cluster.NodeGroup, clusterVersion string) {
	at := entry.at
	if strings.EqualFold(string(group.OS), "al2") {
		at("os").Reject("use al2023 or bottlerocket", "Amazon Linux 2 is out of support, and has no image after Kubernetes 1.32")
	}
	oneOf(at("os"), group.OS, cluster.AL2023, cluster.Bottlerocket)
	knownArch := oneOf(at("arch"), group.Arch, cluster.AMD64, cluster.ARM64)
	eachOnce(at("instanceTypes"), group.InstanceTypes, func(at stackfile.Cursor, instanceType string) {
		if checkFormat(at, instanceType, instanceTypeFormat) && knownArch {
			checkInstanceType(at, instanceType, group)
		}
	})
	between(at("diskGiB"), group.DiskGiB, 20, 16384)
	l.checkGroupSettings(entry, group, clusterVersion)
}

// checkGroupSettings checks the keys that an existing group has too.
func (l *loader) checkGroupSettings(entry layers, group cluster.NodeGroup, clusterVersion string) {
	at := entry.at
	between(at("size"), group.Size, 0, maxNodes)
	if group.MinSize != nil {
		between(at("minSize"), *group.MinSize, 0, group.Size)
	}
	if group.MaxSize != 0 {
		between(at("maxSize"), group.MaxSize, group.Size, maxNodes)
	}
	checkOptional(at("update", "maxUnavailable"), group.Update.MaxUnavailable, unavailableFormat)
	checkLabels(entry.below("labels").at, group.Labels)
	for key, value := range group.Labels {
		if value == "" {
			at("labels", key).Refuse("give it a value", "EKS takes no empty label on a node group")
		}
		if reservedNodeLabel.MatchString(key) && !strings.HasPrefix(key, "node.kubernetes.io/") {
			at("labels", key).Refuse("use a domain of your own", "a node cannot give itself this label")
		}
	}
	for i, taint := range group.Taints {
		item := at("taints").Index(i)
		checkFormat(item.At("key"), taint.Key, formats.LabelKey)
		checkFormat(item.At("value"), taint.Value, formats.LabelValue)
		oneOf(item.At("effect"), taint.Effect, "NoSchedule", "PreferNoSchedule", "NoExecute")
		if slices.ContainsFunc(group.Taints[:i], func(other cluster.Taint) bool { return other.Key == taint.Key && other.Effect == taint.Effect }) {
			item.Warn("remove one", "an earlier taint has this key and effect, and Kubernetes refuses a node with both")
		}
	}
	l.checkNodeVersion(entry, group, clusterVersion)
}

func (l *loader) checkNodeVersion(entry layers, group cluster.NodeGroup, clusterVersion string) {
	controlPlane, ok := eksversion.Parse(clusterVersion)
	nodes := controlPlane
	if ok && group.Version != "" {
		nodes, ok = parseVersion(entry.at("version"), group.Version)
	}
	if !ok {
		return
	}
	if oldest := controlPlane - eksversion.MaxNodeLag; !controlPlane.Serves(nodes) {
		entry.at("version").Refuse(fmt.Sprintf("use a version from %q to %q", oldest, controlPlane), "nodes of %s cannot join a control plane of %s", nodes, controlPlane)
	}
	// Bottlerocket's releases have versions of their own.
	if group.Image != "" && checkFormat(entry.at("image"), group.Image, imageFormat) && group.OS == cluster.AL2023 && !strings.HasPrefix(group.Image, nodes.String()+".") {
		entry.at("image").Refuse("pin an image of that version, or hold the group back with version", "the group runs %s, and this image does not", nodes)
	}
}
