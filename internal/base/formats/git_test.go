package formats

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

// wantMatches holds a format against texts that it must take, and texts that it must refuse.
func wantMatches(t *testing.T, f Format, taken, refused []string) {
	t.Helper()
	for want, texts := range map[bool][]string{true: taken, false: refused} {
		for _, text := range texts {
			if f.Matches(text) != want {
				t.Errorf("%q is %s: want %t", text, f.What, want)
			}
		}
	}
}

func TestRevisionsAreWhatGitTakes(t *testing.T) {
	names := strings.Fields(`web@1.4.0 @acme/web@1.4.0 fix/#12 größe 発売 a.lock a.lock/b a.locked a./b a/.b a/@ @ a@{1} a@}{ a/-b refs/heads/+a / a//b HEAD`)
	for c := rune(1); c < 128; c++ {
		names = append(names, "a"+string(c), "a"+string(c)+"b", "a."+string(c)+"b")
		if c != '-' && c != '+' {
			names = append(names, string(c)+"a")
		}
	}
	for _, name := range names {
		err := exec.CommandContext(t.Context(), "git", "check-ref-format", "--allow-onelevel", name).Run()
		if refused := new(exec.ExitError); err != nil && !errors.As(err, &refused) {
			t.Fatal(err)
		}
		if Revision.Matches(name) != (err == nil) {
			t.Errorf("%q: git says %v", name, err)
		}
	}
}

func TestNoRevisionIsEvaluatedOnItsWay(t *testing.T) {
	evaluated := []string{"", "--upload-pack=x", "+main", "{{.name}}", "a${number}", "main\u200b", "a\u0085b"}
	wantMatches(t, Revision, []string{"a{b}", "a$b", "発売"}, evaluated)
	wantMatches(t, Branch, []string{"release@2", "fix/#12", "größe"}, append(evaluated, "release/*", "mai?", "${*}", "main:environment", "発売", strings.Repeat("a", 256)))
}

func TestFoldersStayInsideTheRepository(t *testing.T) {
	wantMatches(t, Folder,
		[]string{".", "./", ".deploy/web", "my apps/web", "packages/@acme/web/", "a/../b", "..a", "größe", "app/[id]"},
		[]string{"", "..", "../web", "a/../../b", "/deploy", "apps/*", `deploy\web`, "{{ .path }}", "pr/${number}", "web ", "a\tb"})
}

func TestValueFilesAreWhatArgoCDFinds(t *testing.T) {
	wantMatches(t, ValueFile("charts/web"),
		[]string{
			"/envs/dev/web.yaml", "../../envs/dev.yaml", "my values.yaml", "./a:b.yaml", "envs/*.yaml", "$ARGOCD_APP_NAME.yaml",
			"${ARGOCD_APP_NAMESPACE}/a.yaml", "a$$b.yaml", "https://example.com/values.yaml",
		},
		[]string{
			"", "/", "../..", "../../../a.yaml", "/../a.yaml", "a,b.yaml", `a"b.yaml`, "a:b.yaml", "$values/a.yaml", "${number}.yaml", "$${number}.yaml",
			"{{ .env }}.yaml", "${ARGOCD_APP_{{}", "file:///etc/passwd", "https://me:secret@example.com/a.yaml", "https://example.com/a.yaml?token=secret",
		})
	wantMatches(t, ValueFile(""), []string{"/ci/a.yaml"}, []string{"../a.yaml"})
	wantMatches(t, ValueFile("a,b"), []string{"/a.yaml", "../a.yaml"}, []string{"a.yaml"})
}
