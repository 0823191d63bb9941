package stacks

import (
	"fmt"
	"slices"
	"time"

	"github.com/pulumi/pulumi-aws/sdk/v6/go/aws/cloudwatch"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/urns"
	"github.com/keelson-platform/keelson/internal/operate/ledger"
)

// adoptLeftLogs imports the log groups that stand in the way of the clusters' own. EKS makes a control plane's group
// again after its deletion, to write the last logs. This must follow checkRunningClusters, which refuses the name of
// somebody else's cluster.
func (d *deployment) adoptLeftLogs() error {
	lacking := slices.DeleteFunc(slices.Clone(d.Clusters), func(c *Cluster) bool { return c.Existing != "" || d.managesLogsOf(c) })
	if len(lacking) == 0 {
		return nil
	}
	listed, err := cloudwatch.GetLogGroups(d.ctx, &cloudwatch.GetLogGroupsArgs{LogGroupNamePrefix: new("/aws/eks/")}, pulumi.Provider(d.aws))
	if err != nil { // Usually there is none, and then the update works.
		return d.ctx.Log.Warn(fmt.Sprintf("cannot look for the log groups of earlier clusters: %v", err), nil)
	}
	left := map[string]pulumi.ID{}
	for _, c := range lacking {
		name := "/aws/eks/" + c.Name + "/cluster"
		if !slices.Contains(listed.LogGroupNames, name) {
			continue
		}
		group, err := cloudwatch.LookupLogGroup(d.ctx, &cloudwatch.LookupLogGroupArgs{Name: name}, pulumi.Provider(d.aws))
		if err != nil {
			return fmt.Errorf("look up the log group %s: %w", name, err)
		}
		if reason := d.reasonToLeave(group); reason != "" {
			d.file.At("clusters", c.Key).Refuse("rename this cluster, or delete that group if nobody needs its logs",
				"the account has the log group %s, %s", name, reason)
		}
		left[c.Key] = pulumi.ID(name)
	}
	return d.ctx.RegisterStackTransformation(func(r *pulumi.ResourceTransformationArgs) *pulumi.ResourceTransformationResult {
		if r.Type != urns.LogGroup || left[r.Name] == "" {
			return nil
		}
		given, _ := pulumi.NewResourceOptions(r.Opts...) // It never fails.
		if _, ofCluster := given.Parent.(*cluster.Cluster); !ofCluster {
			return nil
		}
		return &pulumi.ResourceTransformationResult{Props: r.Props, Opts: append(r.Opts, pulumi.Import(left[r.Name]))}
	})
}

// reasonToLeave says why somebody may want a group's logs for longer than this stack would keep them.
func (d *deployment) reasonToLeave(group *cloudwatch.LookupLogGroupResult) string {
	switch {
	case group.Tags[stackTag] == d.Name:
		return ""
	case len(group.Tags) > 0 || group.RetentionInDays > 0 || group.KmsKeyId != "": // EKS sets none of these.
		return "with tags, a retention or a key that this stack did not give it"
	case time.UnixMilli(int64(group.CreationTime)).Before(time.Now().AddDate(0, 0, -d.Spec.LogDays)):
		return fmt.Sprintf("which may hold logs older than the %d days that this stack would keep", d.Spec.LogDays)
	}
	return ""
}

func (d *deployment) managesLogsOf(c *Cluster) bool {
	return slices.ContainsFunc(d.ledger.Before.Things, func(t ledger.Thing) bool {
		return t.Kind == ledger.Data && t.Within == ledger.Identity{Kind: ledger.Cluster, Name: c.Key}
	})
}
