package scaffold

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// tools stand in for what the pipeline runs, and record their calls. NAME_out and NAME_code say how a command ends.
var tools = map[string]string{
	"go": `[ "$1" != -C ] || (cd "$2" && echo base has Pulumi.dev.yaml* and ../../*.txt) >>calls
[ "$1" != build ] || { printf %s "$build_out" >&2; exit "${build_code:-0}"; }`,
	"aws": `echo "aws $4 $(cat "${8#file://}") ${10}" >>calls
printf 'key-of-%s\tsecret-key\tsecret-session\n' "${4##*-}"; exit "${aws_code:-0}"`,
	"keelson": `case $1 in
ci) own='{"approval": "none", "environment": "", "branch": "main"}'
	[ "$2" != prod ] || own='{"approval": "always", "environment": "prod", "branch": "main"}'
	jq '. + {region: "us-east-1", audience: "sts.amazonaws.com", previewRoleArn: "role-preview", deployRoleArn: "role-deploy"}' <<<"${ci_out:-$own}" ;;
charts) echo "only for the log" >&2; exit 1 ;;
*) (IFS='|'; echo "$* $AWS_ACCESS_KEY_ID") >>calls
	[ "$1" = check ] || echo "only for the log" >&2
	printenv "$1_out" || echo "result of $1"; exit "$(printenv "$1_code" "$1_$2_code" | grep . || echo 0)" ;;
esac`,
}

// runner runs a new project's pipeline, as a job of a forge would.
type runner struct {
	*forge
	t *testing.T
	// top is the checkout, and dir the project in it.
	top, dir string
	env      []string
}

func onEachForge(t *testing.T, test func(*testing.T, *runner)) { inFolderOnEachForge(t, "", test) }

func inFolderOnEachForge(t *testing.T, folder string, test func(*testing.T, *runner)) {
	if testing.Short() {
		t.Skip("needs jq")
	}
	jq, err := toolchain.EnsureJQ(t.Context(), t.Output())
	must(t, err)
	for _, name := range []string{"GitHub", "GitLab"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := &runner{forge: newForge(t, name == "GitLab"), t: t, top: t.TempDir()}
			r.dir = filepath.Join(r.top, folder)
			files, err := New(released)
			must(t, err)
			must(t, files.Write(r.dir))
			for tool, script := range tools {
				write(t, r.dir, "bin/"+tool, "#!/bin/bash\n"+script)
			}
			r.env = []string{"PATH=" + filepath.Join(r.dir, "bin") + ":" + filepath.Dir(jq) + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
			r.git("init", "--initial-branch=main")
			r.git("init", "--bare", filepath.Join(r.repositories, "platform.git"))
			r.git("remote", "add", "origin", r.url+"/acme/platform.git")
			r.git("add", ".")
			commit := r.push("other.txt")
			if r.gitLab {
				r.env = append(r.env, "GITLAB_CI=true", "CI_SERVER_URL="+r.url, "CI_API_V4_URL="+r.url, "CI_PROJECT_ID=42", "CI_COMMIT_BRANCH=main",
					"CI_COMMIT_SHA="+commit, "CI_JOB_ID=9", "CI_JOB_URL="+r.url+"/9", "CI_JOB_TOKEN=secret-job-token",
					"KEELSON_GITLAB_TOKEN=secret-token", "KEELSON_ID_TOKEN=for sts.amazonaws.com")
			} else {
				r.env = append(r.env, "GITHUB_SERVER_URL="+r.url, "GITHUB_API_URL="+r.url, "GITHUB_REPOSITORY=acme/platform", "GITHUB_REF_NAME=main",
					"GITHUB_SHA="+commit, "GITHUB_RUN_ID=9", "GITHUB_EVENT_NAME=push", "GITHUB_TOKEN=secret-token",
					"ACTIONS_ID_TOKEN_REQUEST_URL="+r.url+"/token?v=1", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=secret-token")
			}
			test(t, r)
		})
	}
}

func (r *runner) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = r.top, r.env
	out, err := cmd.Output()
	must(r.t, err)
	return strings.TrimSpace(string(out))
}

// push adds a file of the repository to the forge's branch, and returns the commit.
func (r *runner) push(name string) string {
	r.t.Helper()
	write(r.t, r.top, name, "new")
	r.git("add", name)
	r.git("commit", "--message=Add a file")
	r.git("push", filepath.Join(r.repositories, "platform.git"), "HEAD:refs/heads/main")
	return r.git("rev-parse", "HEAD")
}

// run wants an exit code, and returns the log and the tools' calls.
func (r *runner) run(job string, code int, env ...string) (log, calls string) {
	r.t.Helper()
	write(r.t, r.dir, "calls", "")
	cmd := exec.Command(filepath.Join(r.dir, ".ci/pipeline"), strings.Fields(job)...)
	cmd.Env = slices.Concat(r.env, env)
	out, _ := cmd.CombinedOutput() // the code says how it went
	if got := cmd.ProcessState.ExitCode(); got != code || strings.Contains(string(out), "secret-") {
		r.t.Fatalf("%s with %.80q exited with %d, want %d and no secret:\n%.3000s", job, env, got, code, out)
	}
	recorded, err := os.ReadFile(filepath.Join(r.dir, "calls"))
	must(r.t, err)
	return string(out), string(recorded)
}

// last wants the forge to hold that many items, and returns the newest.
func (r *runner) last(count int) item {
	r.t.Helper()
	var items []item
	r.with(func() { items = slices.Clone(r.items) })
	if len(items) != count {
		r.t.Fatalf("the forge has %d items, want %d", len(items), count)
	}
	return items[count-1]
}

// wantTexts wants each part in a text, or not if it starts with !.
func wantTexts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if rest, absent := strings.CutPrefix(part, "!"); strings.Contains(text, rest) == absent {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func TestAReviewKeepsOneCommentForEachStack(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		r.with(func() { r.items = slices.Repeat([]item{{author: "someone", text: "<!-- keelson review dev -->"}}, 130) })
		_, calls := r.run("review dev HEAD 7", 0, "diff_code=2")
		wantTexts(t, r.last(131).text, "result of check", "result of diff", "result of preview", "!failed", "!only for the log")
		wantTexts(t, calls, "diff|dev|--base|HEAD|--markdown|--max-size|28000 \naws role-preview for sts.amazonaws.com 3600\n", "28000 key-of-preview")

		odd := "\"quotes\" \\n `date` $(date) %s ü"
		r.run("review dev HEAD 7", 0, "diff_out="+odd, "check_out=```\r/merge")
		wantTexts(t, r.last(131).text, odd, "\n    ```/merge", "!result of diff")
		r.run("review dev HEAD 7", 0, "check_out="+strings.Repeat("ü\n", 30000), "diff_out="+strings.Repeat("d", 28000), "preview_out="+strings.Repeat("p", 28000))
		wantTexts(t, r.last(131).text, "The log has the rest.")
		r.run("review dev-eu HEAD 7", 0)
		wantTexts(t, r.last(132).text, "## dev-eu")
	})
}

func TestAFailedReviewSaysSoInItsComment(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		for env, want := range map[string][]string{
			"build_code=1 build_out=undefined": {"undefined", "The check failed", "!result of"},
			"check_code=1":                     {"result of check", "The check failed", "!result of diff"},
			"diff_code=1":                      {"The diff failed", "result of preview"},
			"aws_code=254":                     {"result of diff", "The preview failed", "!result of preview"},
			"preview_code=2":                   {"result of preview", "The preview failed"},
		} {
			r.run("review dev HEAD 7", 1, strings.Fields(env)...)
			wantTexts(t, r.last(1).text, want...)
		}
		r.with(func() { r.refuse = "GET" })
		r.run("review dev HEAD 7", 22)
		r.last(1)
	})
}

func TestAnOfflineReviewNeedsNoToken(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		log, calls := r.run("offline dev HEAD", 0, "GITHUB_TOKEN=", "KEELSON_GITLAB_TOKEN=", "diff_code=2")
		wantTexts(t, log+calls, "result of diff", "!aws", "!preview")
		r.run("offline dev HEAD", 1, "check_code=1")
	})
}

func TestAForkGetsEveryStackReviewedWithoutVariables(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		must(t, os.Rename(filepath.Join(r.dir, "Pulumi.stage.yaml"), filepath.Join(r.dir, "Pulumi.prod-eu.yaml")))
		log, calls := r.run("fork HEAD", 1, "GITHUB_TOKEN=", "check_dev_code=1")
		wantTexts(t, log+calls, "The check failed", "!diff|dev|", "diff|prod|", "diff|prod-eu|", "!stage", "!aws")
		r.run("fork HEAD", 0, "GITHUB_TOKEN=")
	})
}

// The free tier of gitlab.com has no project access tokens.
func TestOnlyGitLabDoesWithoutATokenForItsAPI(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		if !r.gitLab {
			r.run("drift dev", 1, "GITHUB_TOKEN=")
			return
		}
		const none = "KEELSON_GITLAB_TOKEN="
		log, _ := r.run("review dev HEAD 7", 0, none)
		wantTexts(t, log, "result of preview", "KEELSON_GITLAB_TOKEN")
		r.run("review dev HEAD 7", 1, none, "check_code=1")
		r.run("drift dev", 0, none)
		r.run("drift dev", 2, none, "drift_code=2")
	})
}

func TestJobsInASubfolderMindOnlyTheirProject(t *testing.T) {
	inFolderOnEachForge(t, "infra/platform", func(t *testing.T, r *runner) {
		r.with(func() { r.items = []item{{author: r.me, text: "<!-- keelson review dev -->\nof another project"}} })
		_, calls := r.run("review dev HEAD 7", 0)
		wantTexts(t, r.last(2).text+calls, "## dev in infra/platform\n", "base has Pulumi.dev.yaml and ../../other.txt")

		r.push("infra/notes.txt")
		_, calls = r.run("deploy dev", 0)
		wantTexts(t, calls, "up|dev")
		r.push("infra/platform/notes.txt")
		log, calls := r.run("deploy dev", 1)
		wantTexts(t, log+calls, "has moved on", "!up|")
	})
}

func TestOnlyTheBranchsNewestCommitDeploys(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		_, calls := r.run("deploy dev", 0)
		wantTexts(t, calls, "aws role-deploy for sts.amazonaws.com 14400\nup|dev|--yes key-of-deploy\n")
		_, calls = r.run("deploy dev", 1, "ONLY_STACK=dev", "REMOVE_ADDON=a, b", "ALLOW_DELETE=$(date) --sandbox", "up_code=1")
		wantTexts(t, calls, "up|dev|--yes|--remove-addon=a, b|--allow-delete=$(date) --sandbox key-of-deploy\n")
		_, calls = r.run("deploy dev", 0, "ONLY_STACK=dev", "THROUGH_RING=0", "SKIP_UPGRADE_CHECK=all")
		wantTexts(t, calls, "up|dev|--yes|--through-ring=0|--skip-upgrade-check=all key-of-deploy\n")

		for env, want := range map[string]string{"ALLOW_DELETE=vpc": "must name its one stack", "SKIP_UPGRADE_CHECK=all": "must name its one stack", "aws_code=254": "cannot assume role-deploy"} {
			log, calls := r.run("deploy dev", 1, env)
			wantTexts(t, log+calls, want, "!up|")
		}
		newest := r.push("second.txt")
		log, calls := r.run("deploy dev", 1)
		wantTexts(t, log+calls, "main has moved on to "+newest, "!aws", "!up|")
		r.git("remote", "remove", "origin")
		log, calls = r.run("deploy dev", 1)
		wantTexts(t, log+calls, "cannot read the branch", "!up|")
	})
}

func TestProdDeploysOnlyOnceSomeoneHasAsked(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		deploys := func(env ...string) {
			t.Helper()
			_, calls := r.run("deploy prod", 0, env...)
			wantTexts(t, calls, "up|prod")
		}
		stops := func(reason string, env ...string) {
			t.Helper()
			log, calls := r.run("deploy prod", 1, env...)
			wantTexts(t, log+calls, reason, "!aws", "!up|")
		}
		const (
			unasked, byHand  = "since nobody", "GITHUB_EVENT_NAME=workflow_dispatch"
			noEnvironment    = `ci_out={"approval": "always", "environment": "", "branch": "main"}`
			stageEnvironment = `ci_out={"approval": "environment", "environment": "stage", "branch": "main"}`
		)
		asked := []string{byHand, "ONLY_STACK=prod"}
		if r.gitLab {
			asked = []string{"CI_JOB_MANUAL=true"}
		}
		for _, env := range []string{"CI=true", byHand, "ONLY_STACK=prod", "WITHOUT_APPROVAL=true", noEnvironment, stageEnvironment} {
			stops(unasked, env)
		}
		stops("upgrade Keelson", "ci_out={}")
		stops("only main deploys", append(asked, "GITHUB_REF_NAME=try", "CI_COMMIT_BRANCH=try")...)
		deploys(asked...)
		deploys(append(asked, noEnvironment)...)
		deploys(stageEnvironment, "WITHOUT_APPROVAL=true")
		if r.gitLab {
			return
		}

		const others = `{"state": "approved", "environments": [{"name": "stage"}]}, {"state": "rejected", "environments": [{"name": "prod"}]}`
		r.with(func() { r.approvals = "[" + others + "]" })
		stops(unasked)
		r.with(func() { r.approvals = "" })
		stops(unasked)
		r.with(func() { r.approvals = "[" + others + `, {"state": "approved", "environments": [{"name": "Prod"}]}]` })
		deploys()
		r.with(func() { r.refuse = "GET" })
		stops("cannot read the run's approvals")
	})
}

func TestDriftKeepsOneIssueOpenUntilTheStackIsClean(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		_, calls := r.run("drift prod", 0)
		wantTexts(t, calls, "drift|prod key-of-preview")
		r.run("drift prod", 2, "drift_code=2", "drift_out=@all\n"+strings.Repeat("rule\n", 20000))
		wantTexts(t, r.last(1).title+r.last(1).text, "prod has drifted", "\n    @all\n", "!only for the log")
		for _, env := range []string{"drift_code=1", "build_code=2", "aws_code=254"} {
			r.run("drift prod", 1, env)
			wantTexts(t, r.last(1).title, "Cannot tell")
		}
		if r.run("drift dev", 0); r.last(1).closed {
			t.Error("another stack closed the issue")
		}
		if r.run("drift prod", 0); !r.last(1).closed {
			t.Error("the issue is still open")
		}
		r.run("drift prod", 2, "drift_code=2")
		r.last(2)
	})
}

func TestGitReadsTheForgeWithTheJobsToken(t *testing.T) {
	onEachForge(t, func(t *testing.T, r *runner) {
		// A runner of one's own may have a helper that holds an earlier job's token.
		r.git("config", "--global", "credential."+r.url+".helper", "!f() { echo username=old; echo password=expired; }; f")
		cmd := exec.Command("bash", "-ec", `. .ci/forge.sh; cd /
			for url in "$server/" "git@$host:" "ssh://git@$host/"; do git ls-remote "${url}acme/platform.git" main; done
			echo url=https://other.invalid | git credential fill || true`)
		cmd.Dir, cmd.Env = r.dir, r.env
		out, err := cmd.Output()
		must(t, err)
		if want := strings.Repeat(r.git("rev-parse", "HEAD")+"\trefs/heads/main\n", 3); string(out) != want {
			t.Errorf("got %q, want %q", out, want)
		}
	})
}
