package stacks

import "github.com/keelson-platform/keelson/components/catalog"

// checkProviderRegion refuses what the AWS provider cannot create in the European Sovereign Cloud. It reaches that
// partition, but wants the region in an ARN to start with two letters. A preview passes, since it knows no ARN yet.
func (l *loader) checkProviderRegion() {
	if l.account().Partition() != "aws-eusc" {
		return
	}
	const why = "the AWS provider of this release refuses this region's ARNs"
	l.file.At("region").Warn("try the stack outside production first", "%s in many kinds of resource, which an extension may meet halfway through an update", why)
	if network := l.Spec.Network; network.FlowLogs && network.VPCID == "" && l.createsClusters() {
		l.file.At("network", "flowLogs").Refuse("set it to false, and create the flow logs outside the stack", "%s, so it cannot create flow logs", why)
	}
	for _, c := range l.Clusters {
		for _, r := range c.Addons() {
			if r.Addon.Name == catalog.Karpenter.Name {
				l.layersOf(c, "addons").below(r.Addon.Name).at().Refuse("remove it, and use node groups", "%s, so it cannot send interruptions to Karpenter's queue", why)
			}
		}
	}
}
