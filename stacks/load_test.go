package stacks

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/internal/base/options"
)

func TestTheBasicKeysMakeAWholeStack(t *testing.T) {
	s := newProject(t).loadText("trial", `config:
  keelson:environment: dev
  keelson:account: "012345678901"
  keelson:region: eu-west-1
  keelson:backend: s3://acme-trial-state
  keelson:network:
    cidr: 10.40.0.0/16
    zones: [eu-west-1a, eu-west-1b]
  keelson:access:
    admins: ["arn:aws:iam::012345678901:role/operators"]
    publicCidrs: [198.51.100.0/24]
  keelson:dns:
    zone: trial.example.org
  keelson:gitops:
    repo: https://git.example.org/acme/fleet.git
    revision: trunk
  keelson:hub:
    cluster: control
  keelson:clusters:
    control: {version: "1.35"}
    web: {version: "1.35"}
  keelson:addons:
    aws-load-balancer-controller: {}
    cert-manager: {email: ops@example.org}
    kyverno: {}
`)
	wantProblems(t, s)
	var got []string
	for _, c := range s.Clusters {
		got = append(got, fmt.Sprint(c.Name, " ", c.Delivery, " ", c.Hub, " ", len(c.Helm.Addons), " ", len(c.GitOps.Addons)))
	}
	if want := []string{"trial-control helm true 4 0", "trial-web argocd false 0 3"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatPulumiConfigSetWritesIsAStackFile(t *testing.T) {
	d := validDraft("dev").with(
		`account: 111111111111`, `protect: "true"`, `logDays: "90"`, `hub: '{"cluster": "hub"}'`, `dns: ""`, `environment: ""`,
		`addons: {kyverno: '{}', own: '{"repo": "https://example.com", "version": "1.0.0"}'}`,
		withCluster("hub", "addons: {cert-manager: {email: {secure: AAA}}}"),
	)
	s := newProject(t).loadText("dev", "encryptionsalt: v1:AAA\n"+d.String())
	if s.Err() != nil || addonOf(s, "shop", "kyverno") == nil || addonOf(s, "shop", "own") == nil {
		t.Errorf("got %q", s.Problems())
	}
	if !s.Spec.Protect || s.Spec.LogDays != 90 || s.Spec.Account != "111111111111" {
		t.Errorf("got %+v", s.Spec)
	}
}

func TestEveryProblemIsReportedAtOnceWithFileLineKeyAndFix(t *testing.T) {
	s := newProject(t).load(validDraft("dev").with(
		"logDays: 13", // line 9
		"clusters:\n  hub: {version: 1.35}\n  shop:\n    version: \"1.34\"\n    delivry: helm",
		"addons:\n  kyvrno: {}\n  cert-manager:\n    solver: dns01",
	))
	var got []string
	for _, p := range s.Problems() {
		got = append(got, fmt.Sprint(p.File, ":", p.Line, " ", p.Key))
	}
	want := []string{
		"Pulumi.dev.yaml:9 keelson:logDays",
		"Pulumi.dev.yaml:11 keelson:clusters.hub.version",
		"Pulumi.dev.yaml:13 keelson:clusters.shop.version",
		"Pulumi.dev.yaml:14 keelson:clusters.shop.delivry",
		"Pulumi.dev.yaml:16 keelson:addons.kyvrno",
		"Pulumi.dev.yaml:18 keelson:addons.cert-manager.solver",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", s.Problems())
	}
	const one = "Pulumi.dev.yaml:14: keelson:clusters.shop.delivry: unknown key\n    fix: did you mean delivery?\n"
	if err := fmt.Sprint(s.Err()); !strings.Contains(err, one) || strings.Contains(err, "warning") {
		t.Errorf("got %s", err)
	}
}

func TestAnEmptyFileListsAllThatIsRequired(t *testing.T) {
	wantProblems(t, newProject(t).loadText("dev", ""),
		"access.admins:", "account:", "backend:", "clusters:", "hub.cluster:", "network.cidr:", "network.zones:", "region:")
}

func TestASectionOfTheWrongShapeIsOneProblem(t *testing.T) {
	var cases [][2]string
	for _, key := range strings.Fields("tags network access ci dns gitops charts hub clusters teams nodeGroups addons") {
		cases = append(cases, [2]string{key + ": text", key + ": must be a map"}, [2]string{key + ": {secure: AAA}", key + ": is encrypted"})
	}
	checkEach(t, validDraft("dev"), cases)
}

func TestBrokenYAMLIsTheOnlyProblem(t *testing.T) {
	if s := newProject(t).loadText("dev", "config: ["); len(s.Problems()) != 1 || s.Err() == nil {
		t.Errorf("got %q", s.Problems())
	}
}

func TestAStackThatIsNotThereIsAnError(t *testing.T) {
	p := newProject(t)
	fails := func(name, want string) {
		if _, err := p.Load(p.dir, name); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	fails("dev", "has no stack files")
	p.valid(validDraft("stage"))
	fails("stag", "did you mean stage?")
	p.write("Pulumi.qa.yml", "")
	fails("qa", "rename Pulumi.qa.yml")
	fails("../stage", "cannot name a stack")
	fails(strings.Repeat("a", 25), "up to 24")
}

func TestTheEnvironmentGivesDefaultsThatTheFileOverrides(t *testing.T) {
	for _, tt := range []struct {
		draft draft
		want  string
	}{
		{validDraft("dev"), "protect false, logs 14, NAT per zone false, flow logs true, 2 nodes"},
		{validDraft("stage"), "protect false, logs 30, NAT per zone false, flow logs true, 2 nodes"},
		{validDraft("prod-eu").with("environment: prod"), "protect true, logs 365, NAT per zone true, flow logs true, 3 nodes"},
		{
			validDraft("prod").with("protect: false", "logDays: 7", "nodeGroups: {system: {size: 5}}",
				"network: {cidr: 10.0.0.0/16, zones: [us-east-1a, us-east-1b, us-east-1c], natPerZone: false, flowLogs: false}"),
			"protect false, logs 7, NAT per zone false, flow logs false, 5 nodes",
		},
	} {
		s := newProject(t).valid(tt.draft)
		got := fmt.Sprintf("protect %t, logs %d, NAT per zone %t, flow logs %t, %d nodes",
			s.Spec.Protect, s.Spec.LogDays, s.Spec.Network.NATPerZone, s.Spec.Network.FlowLogs, s.Clusters[0].NodeGroups[systemGroup].Size)
		if got != tt.want {
			t.Errorf("%s: got %s", s.Name, got)
		}
	}
}

func TestAClustersNodeGroupsGoOverTheStacks(t *testing.T) {
	s := newProject(t).valid(validDraft("dev").with(
		"nodeGroups: {batch: {spot: true, size: 4, labels: {a: x}}}",
		withCluster("hub", "nodeGroups: {batch: {arch: arm64, size: 0, labels: {b: z}}}"),
	))
	for key, want := range map[string]cluster.NodeGroup{
		"hub":  {OS: "al2023", Arch: "arm64", InstanceTypes: []string{"m7g.large"}, Spot: true, DiskGiB: 50, Labels: map[string]string{"a": "x", "b": "z"}},
		"shop": {OS: "al2023", Arch: "amd64", InstanceTypes: []string{"m6i.large"}, Spot: true, Size: 4, DiskGiB: 50, Labels: map[string]string{"a": "x"}},
	} {
		if got := clusterOf(s, key).NodeGroups; len(got) != 2 || !reflect.DeepEqual(got["batch"], want) {
			t.Errorf("%s: got %+v", key, got)
		}
	}
}

func TestAMirrorReplacesEveryRepositoryAndVariablesReplaceTheFile(t *testing.T) {
	p := newProject(t)
	d := validDraft("dev").with(`charts: {mirror: "oci://mirror.example.com/charts/"}`, `addons: {kyverno: {repo: "https://fork.example.com"}}`)
	if got := addonOf(p.valid(d), "shop", "kyverno").Chart.Repo; got != "oci://mirror.example.com/charts" {
		t.Errorf("got %s", got)
	}
	t.Setenv(options.ChartMirrorVariable, "https://charts.example.org/")
	t.Setenv(options.GitOpsRepoVariable, "https://git.example.org/fork.git")
	s := p.valid(d)
	if got := addonOf(s, "hub", "argo-cd").Chart.Repo + " " + s.Spec.GitOps.Repo; got != "https://charts.example.org https://git.example.org/fork.git" {
		t.Errorf("got %s", got)
	}
}
