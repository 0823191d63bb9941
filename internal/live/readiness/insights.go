package readiness

import (
	"cmp"
	"context"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/client/awscli"
)

type insight struct {
	ID, Name, Category, KubernetesVersion, Recommendation string
	InsightStatus                                         struct{ Status, Reason string }
	Resources                                             []struct {
		ARN, KubernetesResourceURI string
		InsightStatus              struct{ Status string }
	}
	CategorySpecificSummary struct {
		DeprecationDetails []struct {
			Usage       string
			ClientStats []struct{ UserAgent string }
		}
	}
}

func (c *cluster) checkInsights(ctx context.Context, r *Result) error {
	var listed struct{ Insights []insight }
	if err := c.ask(ctx, "eks list-insights", awscli.Input{"clusterName": c.spec.Name}, &listed); err != nil {
		return err
	}
	covered := false
	for _, i := range listed.Insights {
		version, _ := eksversion.Parse(i.KubernetesVersion)
		ofUpgrade := i.Category == "UPGRADE_READINESS"
		covered = covered || ofUpgrade && version == c.to
		if i.InsightStatus.Status == "PASSING" || version > c.to || i.Category == "ROLLBACK_READINESS" {
			continue
		}
		object, status := "insight "+i.Name, Warning
		if ofUpgrade && i.InsightStatus.Status == "ERROR" {
			status = Blocker
		}
		r.cannot(object, c.ask(ctx, "eks describe-insight", awscli.Input{"clusterName": c.spec.Name, "id": i.ID}, &struct{ Insight any }{&i}))
		r.add(status, object, cmp.Or(i.Recommendation, "see the cluster's insights in the EKS console"), "%s: %s%s", i.InsightStatus.Status, i.InsightStatus.Reason, i.culprits())
	}
	if !covered {
		r.add(Warning, c.object(), "check again after `aws eks start-insights-refresh`", "not checked: EKS has no upgrade insights for %s yet", c.to)
	}
	return nil
}

// culprits names the resources and the clients that an insight is about.
func (i insight) culprits() string {
	var found []string
	for _, resource := range i.Resources {
		if resource.InsightStatus.Status != "PASSING" {
			found = append(found, cmp.Or(resource.KubernetesResourceURI, resource.ARN))
		}
	}
	for _, api := range i.CategorySpecificSummary.DeprecationDetails {
		for _, client := range api.ClientStats {
			found = append(found, client.UserAgent+" calls "+api.Usage)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return " (" + strings.Join(found, "; ") + ")"
}
