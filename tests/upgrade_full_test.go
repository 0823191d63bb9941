//go:build full

package tests

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/readiness"
)

// readiness returns what keelson upgrade says of the stack's one cluster: by check, its status and then a line for each finding.
func (p *project) readiness(code int) map[string]string {
	p.t.Helper()
	found := map[string]string{}
	printed := p.start("upgrade", "dev", "--to", "1.37", "--sandbox", "--json").exits(code)
	for _, r := range decode[struct{ Clusters []readiness.Report }](p.t, printed).Clusters[0].Checks {
		found[r.Name] = string(r.Status)
		for _, f := range r.Findings {
			found[r.Name] += "\n" + strings.Join([]string{string(f.Status), f.Object, f.Message, f.Fix}, " | ")
		}
	}
	return found
}

// The sandbox's API server is 1.34 and serves storage.k8s.io/v1beta1, which 1.37 removes. So the cluster starts at 1.36.
func TestAnUpgradeIsCheckedBeforeItStarts(t *testing.T) {
	const (
		nodes   = "/api/v1/nodes/"
		budget  = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/web"
		proxy   = "/apis/apps/v1/namespaces/kube-system/daemonsets/kube-proxy"
		running = "aws eks describe-cluster --name dev-hub --query cluster.version"
		lookUp  = `group=$(aws eks list-nodegroups --cluster-name dev-hub --query 'nodegroups[0]' --output text)
			cluster=arn:aws:eks:us-east-1:` + account + `:cluster/dev-hub
			nodes=$(aws eks describe-nodegroup --cluster-name dev-hub --nodegroup-name $group --query nodegroup.nodegroupArn --output text)
			quota() { aws service-quotas request-service-quota-increase --service-code $1 --quota-code $2 --desired-value $3; }
			`
	)
	p := newSandbox(t)
	p.useCharts(filepath.Join(p.dir, "at-hand"))
	for version, limit := range map[string]string{"1.0.0": "<1.37.0-0", "2.0.0": ">=1.30.0-0"} {
		const dir = "at-hand/source/widget/"
		p.write(dir+"Chart.yaml", "{apiVersion: v2, name: widget, version: "+version+", kubeVersion: '"+limit+"'}")
		p.write(dir+"values.yaml", "api: v1")
		p.write(dir+"templates/class.yaml", "apiVersion: storage.k8s.io/{{ .Values.api }}\nkind: VolumeAttributesClass\n"+
			"metadata:\n  name: {{ .Release.Name }}\ndriverName: ebs.csi.aws.com\nparameters: {iops: '4000'}\n")
		p.startProgram("tar", "-czf", "at-hand/widget-"+version+".tgz", "-C", "at-hand/source", "widget").exits(0)
	}
	setAddons := func(old, api string) {
		const chart = `repo: "https://charts.example.com", chart: widget, namespace: default`
		p.set("dev", `addons: {old: {`+chart+`, version: `+old+`}, beta: {`+chart+`, version: 2.0.0, values: {api: `+api+`}}}`)
	}
	var hub cluster
	pods := func(name, image string, more object) object {
		labels := object{"app": name}
		spec := object{"selector": object{"matchLabels": labels}, "template": object{"metadata": object{"labels": labels}, "spec": object{
			"containers":                []object{{"name": name, "image": image, "readinessProbe": object{"tcpSocket": object{"port": 80}}}},
			"topologySpreadConstraints": []object{{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname", "whenUnsatisfiable": "ScheduleAnyway"}},
		}}}
		maps.Copy(spec, more)
		return spec
	}
	// put applies an object, whose API version and name are those of its path.
	put := func(path, kind string, fields object) {
		parts := strings.Split(path, "/")
		fields["apiVersion"], fields["kind"], fields["metadata"] = parts[2], kind, object{"name": parts[len(parts)-1]}
		if parts[1] == "apis" {
			fields["apiVersion"] = parts[2] + "/" + parts[3]
		}
		hub.apply(path, fields)
	}
	setWeb := func(replicas, required int) {
		put(deployment("default", "web"), "Deployment", object{"spec": pods("web", "web:1", object{"replicas": replicas})})
		put(budget, "PodDisruptionBudget", object{"spec": object{"minAvailable": required, "selector": object{"matchLabels": object{"app": "web"}}}})
		eventually(p.t, "the budget has counted the pods", func() bool {
			status := hub.get(budget)["status"].(object)
			return status["currentHealthy"] == float64(replicas) && status["desiredHealthy"] == float64(required)
		})
	}
	setRest := func(api, version, mode string) {
		put("/apis/storage.k8s.io/"+api+"/volumeattributesclasses/fast", "VolumeAttributesClass", object{"driverName": "ebs.csi.aws.com", "parameters": object{"iops": "9000"}})
		put(proxy, "DaemonSet", object{"spec": pods("kube-proxy", "registry.example.com/eks/kube-proxy:"+version+"-eksbuild.1", nil)})
		put("/api/v1/namespaces/kube-system/configmaps/kube-proxy-config", "ConfigMap", object{"data": object{"config": "mode: " + mode}})
		hub.patch(nodes+"sandbox/status", "status.nodeInfo.kubeletVersion", version+"-eks-1")
	}

	p.step("every check finds what is wrong", func(t *testing.T) {
		setAddons("1.0.0", "v1beta1")
		p.set("dev", `ci: {github: example/platform}`, `network: {cidr: 10.10.0.0/20, zones: [us-east-1a, us-east-1b]}`,
			`clusters: {hub: {version: "1.36", eksAddons: {kube-proxy: v1.33.0-eksbuild.1}, nodeGroups: {system: {diskGiB: 600}}}}`)
		p.up("dev")
		hub = p.cluster("dev", "hub")
		group := strings.TrimSpace(p.inShell("dev", lookUp+"echo $group").exits(0))
		hub.patch(nodes+"sandbox", "metadata.labels", object{"eks.amazonaws.com/nodegroup": group})
		setWeb(1, 1)
		setRest("v1beta1", "v1.33.0", "ipvs")
		p.inShell("dev", lookUp+`aws eks tag-resource --resource-arn $cluster --tags sandbox.keelson.dev/insight=ERROR
			aws eks tag-resource --resource-arn $nodes --tags sandbox.keelson.dev/health-issue=AsgInstanceLaunchFailures
			quota ec2 L-1216C47A 2; quota ebs L-7A658B76 1
			aws ec2 describe-subnets --filters Name=tag:Name,Values='dev-*-a' --query 'Subnets[].[SubnetId,AvailableIpAddressCount]' --output text | while read -r subnet free; do
				aws ec2 create-network-interface --description filler --subnet-id $subnet --secondary-private-ip-address-count $((free-1))
			done`).exits(0)

		found := p.readiness(2)
		for check, patterns := range map[string][]string{
			"stack-file":         {`blocker \| Pulumi.dev.yaml:\d+: keelson:clusters.hub.eksAddons.kube-proxy \| .*outside the version skew`},
			"live-objects":       {`blocker \| VolumeAttributesClass fast \| was last applied by test as storage.k8s.io/v1beta1.*storage.k8s.io/v1,`},
			"helm-releases":      {`blocker \| Helm release default/beta \| has VolumeAttributesClass beta as storage.k8s.io/v1beta1`},
			"charts":             {`blocker \| add-on beta \| has VolumeAttributesClass beta as storage.k8s.io/v1beta1`},
			"api-clients":        {`blocker \| API storage.k8s.io/v1beta1/volumeattributesclasses`},
			"insights":           {`blocker \| insight Sandbox readiness \| ERROR.*Remove the cluster's tag`},
			"health":             {`blocker \| node group system-\S+ \| AsgInstanceLaunchFailures`},
			"addons":             {`blocker \| add-on old \| widget 1.0.0 needs Kubernetes <1.37.0-0 \| set its version to 2.0.0`},
			"eks-addons":         {`blocker \| EKS add-on kube-proxy \| is pinned .* pin v1.37.0`},
			"nodes":              {`blocker \| a node of group system-\S+ \| runs 1.33`},
			"kube-proxy":         {`blocker \| .* runs 1.33`, `warning \| .* IPVS`},
			"disruption-budgets": {`blocker \| PodDisruptionBudget default/web`},
			"workloads":          {`warning \| Deployment default/web \| has a single replica \|`},
			"addresses":          {`blocker \| the control plane's subnets`, `blocker \| subnet subnet-\w+ \| has 0 addresses free`},
			"quotas":             {`blocker \| quota of standard on-demand vCPUs \| has 2 vCPUs free, and the new nodes need 4`, `blocker \| quota of gp3 storage`},
		} {
			for _, pattern := range patterns {
				if !regexp.MustCompile(pattern).MatchString(found[check]) {
					t.Errorf("%s does not match %s:\n%s", check, pattern, found[check])
				}
			}
		}
	})
	p.step("an update that raises no version is not held up", func(*testing.T) {
		setAddons("2.0.0", "v1")
		p.set("dev", `clusters: {hub: {version: "1.36", nodeGroups: {system: {diskGiB: 600}}}}`)
		p.up("dev")
	})
	p.step("a cluster that does not answer is not ready", func(t *testing.T) {
		p.inShell("dev", lookUp+`aws eks untag-resource --resource-arn $cluster --tag-keys sandbox.keelson.dev/insight
			aws eks untag-resource --resource-arn $nodes --tag-keys sandbox.keelson.dev/health-issue
			quota ec2 L-1216C47A 64; quota ebs L-7A658B76 50
			for id in $(aws ec2 describe-network-interfaces --filters Name=description,Values=filler --query 'NetworkInterfaces[].NetworkInterfaceId' --output text); do
				aws ec2 delete-network-interface --network-interface-id $id
			done`).exits(0)
		setWeb(2, 1)
		setRest("v1", "v1.36.0", "nftables")
		p.ok("sandbox", "stop", "dev", "hub") // which also makes it forget the calls
		p.start("upgrade", "dev", "--to", "1.37", "--sandbox").exits(1, "unknown  disruption-budgets", "unknown  live-objects", "ok       health", "not everything could be checked on hub")
		p.ok("sandbox", "start", "dev", "hub")
	})
	p.step("every check passes once that is mended", func(t *testing.T) {
		found := p.readiness(0)
		// Argo CD's stand-in has a single replica, and the API server remembers Helm's first write.
		others := map[string]string{"workloads": "default/web", "live-objects": "fast"}
		for check, said := range found {
			if said != "ok" && (others[check] == "" || strings.Contains(said, others[check])) {
				t.Errorf("%s: %s", check, said)
			}
		}
		p.start("upgrade", "dev", "--to", "1.38", "--sandbox", "--cluster", "hub").exits(2, "would skip a minor version", "Not ready for 1.38: hub.")
	})
	p.step("a blocker stops up, and CI's preview says so", func(*testing.T) {
		setWeb(2, 2)
		p.set("dev", `clusters: {hub: {version: "1.37", nodeGroups: {system: {diskGiB: 600}}}}`)
		p.start("preview", "dev", "--sandbox", "--markdown", "--as", previewRole).exits(0, "`up` will refuse this", "PodDisruptionBudget default/web", "you may not read /metrics")
		p.startUp("dev").exits(1, "hub is not ready for 1.37", "--skip-upgrade-check hub/disruption-budgets")
		p.inShell("dev", running).exits(0, "1.36")
		p.withMain()
		p.inShell("dev", "pulumi preview").exits(0, "plain pulumi takes hub to 1.37 without Keelson's upgrade checks")
	})
	p.step("the control plane goes ahead of a group that is held back", func(*testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.37", nodeGroups: {system: {diskGiB: 600, version: "1.36"}}}}`)
		p.startUp("dev", "--as", "arn:aws:iam::"+account+":role/keelson-dev-deploy").exits(0, "this upgrade waits for no drain there")
		p.inShell("dev", running).exits(0, "1.37")
	})
	p.step("the nodes are checked when they follow, unless that is skipped", func(*testing.T) {
		p.set("dev", `clusters: {hub: {version: "1.37", nodeGroups: {system: {diskGiB: 600}}}}`)
		p.startUp("dev", "--skip-upgrade-check", "quotas").exits(1, "PodDisruptionBudget default/web")
		p.env = append(p.env, "KEELSON_SKIP_UPGRADE_CHECKS=hub/disruption-budgets")
		p.up("dev")
		p.start("upgrade", "dev", "--to", "1.37", "--sandbox").exits(0, "hub: runs 1.37 already")
	})
}
