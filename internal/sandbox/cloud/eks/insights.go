package eks

import (
	"cmp"
	"maps"
)

// These tags make up what only EKS's own checks could find. The first gives a cluster's upgrade insight a status, such
// as ERROR. The second gives a cluster, a node group or an add-on a health issue with that code.
const (
	insightTag = "sandbox.keelson.dev/insight"
	issueTag   = "sandbox.keelson.dev/health-issue"
)

const insightID = "sandbox"

// insightOf returns a cluster's one insight, which is about its next version.
func insightOf(c *cluster) map[string]any {
	return map[string]any{
		"id": insightID, "name": "Sandbox readiness", "category": "UPGRADE_READINESS", "kubernetesVersion": c.Version + 1,
		"insightStatus": map[string]string{"status": cmp.Or(c.Tags[insightTag], "PASSING"), "reason": "The tag " + insightTag + " decides this."},
	}
}

func listInsights(in call, c *cluster) ([]byte, error) {
	if in.ContentLength > 0 {
		if _, err := decode[struct{}](in); err != nil {
			return nil, err
		}
	}
	return answer("insights", []map[string]any{insightOf(c)})
}

func describeInsight(in call, c *cluster) ([]byte, error) {
	if in.PathValue("insight") != insightID {
		return nil, notFound("No insight found for ID: %s.", in.PathValue("insight"))
	}
	details := map[string]any{"recommendation": "Remove the cluster's tag " + insightTag + "."}
	maps.Copy(details, insightOf(c))
	return answer("insight", details)
}

// tagged returns the health with the issue that a tag asks for, in place of any that a tag asked for before.
func (h health) tagged(tags map[string]string) health {
	const message = "The tag " + issueTag + " asks for this issue."
	issues := []issue{}
	for _, other := range h.Issues {
		if other.Message != message {
			issues = append(issues, other)
		}
	}
	if code := tags[issueTag]; code != "" {
		issues = append(issues, issue{Code: code, Message: message})
	}
	return health{Issues: issues}
}
