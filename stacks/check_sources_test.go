package stacks

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
)

func gitOps(keys string) string {
	return `gitops: {repo: "https://git.example.com/platform.git", ` + keys + "}"
}

func TestTheProjectsSourceIsChecked(t *testing.T) {
	checkEach(t, validDraft("dev"), [][2]string{
		{gitOps(`revision: "@acme/platform@2.0.0", path: ".infra/eks platform/"`), ""},
		{gitOps("path: ../infra"), "gitops.path: …inside the repository"},
		{gitOps("revision: a..b"), "gitops.revision: …not a branch"},
		{gitOps("revision: 4be07c1"), "warning: gitops.revision: …up cannot fetch…git rev-parse 4be07c1"},
		{gitOps(`revision: "20260131"`), ""},
		{`ci: {github: a/b, branch: "release@2"}`, ""},
		{`ci: {github: a/b, branch: "release/*"}`, "ci.branch: …without wildcards"},
		{`ci: {github: a/b, branch: "a${b}"}`, "ci.branch: …or variables"},
		{"ci: {github: a/b, branch: main.lock}", "warning: ci.branch: "},
	})
	checkEach(t, validDraft("dev").with(withCluster("shop", "delivery: helm")), [][2]string{{"gitops: {revision: a..b}", "warning: gitops.revision: "}})
	checkEach(t, validDraft("dev").with(withCluster("shop", "delivery: flux, flux: {path: .clusters/shop}")), [][2]string{
		{gitOps(`revision: "1234567"`), "warning: gitops.revision: …Flux would look for a branch"},
		{gitOps("revision: refs/heads/4be07c1"), ""},
		{gitOps("revision: " + strings.Repeat("4b", 20)), ""},
		{`gitops: {repo: "ssh://ada@gerrit.example.com:29418/platform"}`, "clusters.shop.flux.secret: …over SSH"},
	})
}

func TestNoMessageRepeatsACredentialInARepository(t *testing.T) {
	for _, url := range []string{"https://ada:hunter2@example.com/a", "ada:hunter2@example.com:a", "hunter2@example.com/a/*?", "http://example.com/a#hunter2", " https://hunter2@example.com"} {
		for _, section := range []string{
			`gitops: {repo: "URL"}`, `teams: {shop: {repos: ["URL", "URL"], namespaces: [shop]}}`, webApp(helmApp + `repo: "URL"`),
			`addons: {external-secrets: {}, argo-cd: {repositories: {a: {url: " URL", secretsManager: git}}}}`,
		} {
			s := newProject(t).load(validDraft("dev").with(shopTeam, strings.ReplaceAll(section, "URL", url)))
			if said := fmt.Sprint(s.Problems()); s.Err() == nil || strings.Contains(said, "hunter2") {
				t.Errorf("%s in %s: got %s", url, section, said)
			}
		}
	}
}

func TestAnApplicationsSourceIsWhatArgoCDTakes(t *testing.T) {
	const team = `teams: {shop: {repos: ["ssh://acme@vs-ssh.visualstudio.com/v3/acme/**"], namespaces: [shop], clusters: [shop]}}`
	checkEach(t, validDraft("dev").with(team), [][2]string{
		{webApp(helmApp + `repo: "acme@vs-ssh.visualstudio.com:v3/acme/My%20Shop/web"`), ""},
		{webApp(helmApp + `repo: "other@vs-ssh.visualstudio.com:v3/acme/shop/web"`), "apps.web.repo: the team may not"},
	})
	checkEach(t, validDraft("dev").with(shopTeam), [][2]string{
		{webApp(`type: helm, path: ".deploy/my web", revision: "fix/#12", valueFiles: [/envs/dev.yaml, ../../shared.yaml]`), ""},
		{webApp(helmApp + "valueFiles: [../../shared.yaml]"), "apps.web.valueFiles[0]: …inside the repository"},
		{webApp("type: helm, path: ../web, valueFiles: [a.yaml]"), "apps.web.path: "},
	})
	checkEach(t, validDraft("dev").with(shopTeam, withCluster("hub", "addons: {argocd-image-updater: {}}")), [][2]string{
		{webApp(helmApp + `revision: "web@1.4.0", images: {a: ` + updatedImage + "}"), "apps.web.revision: …name a branch"},
	})
}

func TestImageUpdatersFileIsFoundFromTheRepositorysRoot(t *testing.T) {
	p := newProject(t)
	p.write("web/.argocd-source-dev.shop.app.web.yaml", "")
	p.dir = filepath.Join(p.dir, "infra", "eks")
	wantProblems(t, p.load(validDraft("dev").with(gitOps("path: infra/eks"), shopTeam, webApp(helmApp+"images: {a: "+pinnedImage+"}"))), "apps.web.images: …would override")
}

func TestTheSandboxFetchesNoValueFile(t *testing.T) {
	t.Setenv(options.GitOpsRepoVariable, "http://127.0.0.1:1/project.git")
	t.Setenv(options.AppsLocalOnlyVariable, "true")
	s := newProject(t).valid(validDraft("dev").with(shopTeam, webApp(helmApp+`valueFiles: ["https://example.com/a.yaml"]`)))
	if len(s.Apps) > 0 || len(s.leftOut) != 1 {
		t.Errorf("kept %+v, and left out %q", s.Apps, s.leftOut)
	}
}
