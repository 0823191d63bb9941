package tests

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
	"github.com/keelson-platform/keelson/stacks"
)

// outcome is what a stack file from a public report must come to.
type outcome struct {
	// refused and warned are the key of the problem that check finds, and says is a part of its message or its fix.
	refused, warned, says string
	// notOnAWS says that the warning is an error there.
	notOnAWS bool
	// plans are parts of the plan as JSON, without its white space.
	plans []string
}

var outcomes = map[string]outcome{
	"reserved-range":     {warned: "access.publicCidrs[0]", says: "EKS refuses", notOnAWS: true},
	"acme-contact":       {warned: "addons.cert-manager.email", says: "Let's Encrypt refuses", notOnAWS: true},
	"smart-quoted-email": {refused: "addons.cert-manager.email", says: "'“'"},
	"endpoint-china": {plans: []string{
		`"cn.com.amazonaws.cn-northwest-1.ecr.api"`, `"cn.com.amazonaws.cn-northwest-1.ecr.dkr"`, `"com.amazonaws.cn-northwest-1.s3"`,
	}},
	"endpoint-global":   {plans: []string{`"com.amazonaws.route53"`, `"com.amazonaws.iam"`}},
	"endpoint-dynamodb": {plans: []string{`"com.amazonaws.us-east-1.dynamodb","tags":{"Name":"dev-dynamodb"},"vpcEndpointType":"Gateway"`}},
	// The report is from 2019. AWS's guide to GovCloud has had public zones since 2025.
	"zone-govcloud":         {plans: []string{`"name":"dev.acme.io"`}},
	"zone-private-suffix":   {refused: "dns.zone", says: "ACM can never validate"},
	"iam-sid":               {refused: "addons.widgets.iam[0].sid", says: "is not a Sid"},
	"iam-partition":         {refused: "addons.widgets.iam[0].resources[0]", says: "arn:aws-us-gov:"},
	"kube-proxy-skew":       {refused: "clusters.hub.eksAddons.kube-proxy", says: "version skew"},
	"nodes-too-small":       {warned: "nodeGroups.system.instanceTypes[0]", says: "holds 4 pods"},
	"nodes-a1":              {refused: "nodeGroups.small.instanceTypes[0]", says: "does not run on a1.large"},
	"nodes-gpu":             {warned: "nodeGroups.gpu.instanceTypes[0]", says: "no drivers"},
	"pool-architecture":     {plans: []string{`"key":"kubernetes.io/arch","operator":"In","values":["arm64"]`}},
	"role-unused":           {warned: "addons.vaultkeeper.iam", says: "serviceAccount: vaultkeeper-server"},
	"chart-does-not-render": {refused: "addons.karpenter.values", says: "the cluster needs a name"},
	"own-values-replaced":   {warned: "addons.external-dns.values.extraArgs", says: "zone-id-filter"},
	"oci-name-twice":        {warned: "addons.karpenter.repo", says: "oci://public.ecr.aws/karpenter/karpenter/karpenter"},
	"flux-short-commit":     {warned: "gitops.revision", says: "abbreviated commit"},
	"foreign-section":       {warned: "platform:addons", says: "keelson:addons"},
	"git-ssh-user":          {plans: []string{"ssh://APKAEXAMPLEEXAMPLE00@git-codecommit"}},
	"git-scoped-tag":        {plans: []string{"web@1.4.0"}},
	"value-file-from-root":  {plans: []string{"/envs/dev/web.yaml"}},
}

func TestStackFilesFromPublicReportsComeToTheRightResult(t *testing.T) {
	cases := fixture.Upstream(t, "..", "cases")
	if testing.Short() {
		t.Skip("needs helm")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	must(t, err)
	for name, want := range outcomes {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			for _, stack := range []string{"dev", "stage", "prod"} {
				must(t, os.Remove(filepath.Join(p.dir, "Pulumi."+stack+".yaml")))
			}
			must(t, os.CopyFS(p.dir, os.DirFS(filepath.Join(cases, name))))
			if name == "chart-does-not-render" { // The folder of upstream's charts has no templates.
				must(t, os.CopyFS(filepath.Join(p.dir, "charts", "karpenter"), os.DirFS(fixture.Upstream(t, "karpenter"))))
				p.write("charts/karpenter/templates/name.yaml", `# {{ required "the cluster needs a name" .Values.settings.clusterName }}`)
			}
			p.env = append(p.env, "PATH="+filepath.Dir(tools.Path("helm")), options.ChartsVariable+"="+filepath.Join(p.dir, "charts"))
			want.check(t, p)
		})
	}
}

func (want outcome) check(t *testing.T, p *project) {
	code := 0
	if want.refused != "" {
		code = 1
	}
	problems := decode[struct{ Problems []stacks.Problem }](t, p.start("check", "dev", "--json").exits(code)).Problems
	key := want.refused + want.warned
	found := slices.ContainsFunc(problems, func(p stacks.Problem) bool {
		return strings.TrimPrefix(p.Key, "keelson:") == key && p.Warning == (code == 0) && strings.Contains(p.Message+p.Fix, want.says)
	})
	if key == "" && len(problems) > 0 || key != "" && !found {
		t.Errorf("got %v", problems)
	}
	if want.notOnAWS {
		p.start("bootstrap", "dev", "--yes").exits(1, "keelson:"+key+": "+want.says)
	}
	if len(want.plans) == 0 {
		return
	}
	planned := strings.Join(strings.Fields(p.ok("plan", "dev", "--json")), "")
	for _, part := range want.plans {
		if !strings.Contains(planned, part) {
			t.Errorf("the plan lacks %s", part)
		}
	}
}
