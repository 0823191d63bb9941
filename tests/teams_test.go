package tests

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox"
)

// writeTeamSources writes what tryTeamLimits deploys.
func writeTeamSources(p *project) {
	p.write("apps/plain/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}")
	p.write("apps/greedy/quota.yaml", "{apiVersion: v1, kind: ResourceQuota, metadata: {name: more}}") // beyond a namespace's admin
}

// tryTeamLimits writes a team's own Applications for a cluster, where the team has the namespace of its own name. The
// one that is allowed goes into sourceNamespace on the hub.
func tryTeamLimits(t *testing.T, p *project, stack, key, team, sourceNamespace string) {
	t.Helper()
	hub, target, project := p.cluster(stack, "hub"), p.cluster(stack, key), stack+".team."+team
	repo := decode[sandbox.Status](t, p.ok("sandbox", "status", "--json")).GitURL
	deploy := func(in, name, project, path, namespace string) string {
		at := "/apis/argoproj.io/v1alpha1/namespaces/" + in + "/applications/" + name
		hub.apply(at, object{"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": object{"name": name}, "spec": object{
			"project": project, "syncPolicy": object{"automated": object{}},
			"source":      object{"repoURL": repo, "targetRevision": "main", "path": path},
			"destination": object{"name": stack + "-" + key, "namespace": namespace},
		}})
		return at
	}
	deploy(sourceNamespace, "allowed", project, "apps/plain", team)
	for at, reason := range map[string]string{
		deploy("argocd", "elsewhere", project, "apps/plain", "default"): "do not match any of the allowed destinations",
		deploy("argocd", "unowned", "default", "apps/plain", "default"): "is not permitted in project 'default'",
		deploy("argocd", "greedy", project, "apps/greedy", team):        "keelson-team-" + team,
	} {
		eventually(t, at+" is refused with "+reason, func() bool {
			status, err := tree.JSON(hub.get(at)["status"])
			return err == nil && strings.Contains(status, reason)
		})
		hub.delete(at)
	}
	eventually(t, "the team's own Application is synced", func() bool { return target.has("/api/v1/namespaces/" + team + "/configmaps/web") })
	if target.has("/api/v1/namespaces/default/configmaps/web") || target.has("/api/v1/namespaces/"+team+"/resourcequotas/more") {
		t.Error("a refused Application was synced")
	}
}
