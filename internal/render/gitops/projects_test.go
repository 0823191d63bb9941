package gitops

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

func TestArgoCDLetsATeamChangeAClusterOnlyBySyncing(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Argo CD's CLI")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	project := Fleet{Stack: "dev"}.TeamProject(Team{Name: "shop", Groups: []string{"developers"}})
	policies := tree.Get[[]string](tree.Get[[]any](project, "spec", "roles")[0], "policies")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "policy.csv"), []byte(strings.Join(policies, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	unused := httptest.NewServer(http.NotFoundHandler()) // the command wants a cluster's address even with a file
	defer unused.Close()
	const own = " dev.team.shop/web"
	for request, want := range map[string]string{
		"get applications" + own:                             "Yes",
		"create applications" + own:                          "Yes",
		"update applications" + own:                          "Yes",
		"delete applications" + own:                          "Yes",
		"sync applications" + own:                            "Yes",
		"get logs" + own:                                     "Yes",
		"update/apps/Deployment/shop/web applications" + own: "No",
		"delete//ResourceQuota/shop/web applications" + own:  "No",
		"action/apps/Deployment/restart applications" + own:  "No",
		"override applications" + own:                        "No",
		"create exec" + own:                                  "No",
		"get applications dev.infra/web":                     "No",
	} {
		cmd := exec.CommandContext(t.Context(), tools.Path("argocd"),
			strings.Fields("admin settings rbac can --server "+unused.URL+" --policy-file policy.csv proj:dev.team.shop:developer "+request)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "KUBECONFIG=" + filepath.Join(dir, "none")}
		if out, err := cmd.Output(); strings.TrimSpace(string(out)) != want {
			t.Errorf("%s gives %q and %v, want %s", request, out, err, want)
		}
	}
}

func TestOnlyAProjectWithARoleOverrulesArgoCDsServer(t *testing.T) {
	for want, groups := range map[string][]string{"true": {"developers"}, "": nil} {
		project := Fleet{Stack: "dev"}.TeamProject(Team{Name: "shop", Groups: groups})
		if got := tree.Get[string](project, "metadata", "annotations", "pulumi.com/patchForce"); got != want {
			t.Errorf("with the groups %q, patchForce is %q", groups, got)
		}
	}
}
