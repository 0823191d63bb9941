package tests

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/stacks"
)

func decodeYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, yaml.Unmarshal(content, &value))
	return value
}

// decodeGitLab reads the two documents of .gitlab-ci.yml: the header, and the rest.
func decodeGitLab(t *testing.T) (inputs map[string]struct{ Default *string }, body map[string]yaml.Node) {
	t.Helper()
	content, err := os.ReadFile("../.gitlab-ci.yml")
	must(t, err)
	var header struct{ Spec struct{ Inputs yaml.Node } }
	documents := yaml.NewDecoder(bytes.NewReader(content))
	must(t, documents.Decode(&header))
	must(t, documents.Decode(&body))
	must(t, header.Spec.Inputs.Decode(&inputs))
	return inputs, body
}

type workflowSteps []struct{ Uses, Run string }

type workflow struct {
	Jobs map[string]struct {
		If, Environment string
		RunsOn          string `yaml:"runs-on"`
		Permissions     map[string]string
		Steps           workflowSteps
	}
}

func TestDeployJobsRunInTheEnvironmentThatTheirRoleTrusts(t *testing.T) {
	gitHub := decodeYAML[workflow](t, "../.github/workflows/deploy.yml")
	_, gitLab := decodeGitLab(t)
	for _, name := range []string{"dev", "stage", "prod"} {
		stack, err := stacks.New().Load("..", name)
		must(t, err)
		var job struct {
			When        string
			Environment struct{ Name string }
		}
		node := gitLab["deploy "+name]
		must(t, node.Decode(&job))
		if want := stack.Spec.CI.Environment; gitHub.Jobs[name].Environment != want || job.Environment.Name != want {
			t.Errorf("%s deploys in %q and %q, want %q", name, gitHub.Jobs[name].Environment, job.Environment.Name, want)
		}
		if stack.Spec.CI.Environment != "" && (job.When != "manual" || gitHub.Jobs[name].Permissions["actions"] != "read") {
			t.Errorf("%s must be manual on GitLab, and able to read its approvals on GitHub", name)
		}
	}
}

// By default gitlab.com lets nobody give variables to a pipeline, and an input without a default stops every push.
func TestGitLabStartsWithDefaultSettings(t *testing.T) {
	inputs, body := decodeGitLab(t)
	var variables map[string]any
	node := body["variables"]
	must(t, node.Decode(&variables))
	for name, input := range map[string]string{
		"ONLY_STACK": "stack", "REMOVE_ADDON": "remove-addon", "ALLOW_DELETE": "allow-delete", "THROUGH_RING": "through-ring", "SKIP_UPGRADE_CHECK": "skip-upgrade-check",
	} {
		variable, _ := variables[name].(map[string]any)
		if inputs[input].Default == nil || variable["value"] != "$[[ inputs."+input+" ]]" || variable["expand"] != false || variable["description"] != nil {
			t.Errorf("%s is %v, and not the text of the optional input %s", name, variable, input)
		}
	}
	if variables["KEELSON_RUNNER"] == nil {
		t.Error("no runner takes the jobs until KEELSON_RUNNER is set")
	}
}

func TestCITellsThePipelineWhatNeedsApproval(t *testing.T) {
	p := newOffline(t)
	p.start("ci", "prod", "--json").exits(0, `"approval": "always"`, `"environment": "prod"`, `"branch": "main"`)
	for ci, want := range map[string][]string{
		"branch: trunk":    {`"approval": "none"`, `"branch": "trunk"`},
		"environment: try": {`"approval": "environment"`, `"environment": "try"`},
		`environment: "*"`: {`"approval": "none"`, `"environment": ""`},
	} {
		p.set("dev", "ci: {gitlab: acme/platform, "+ci+"}")
		p.start("ci", "dev", "--json").exits(0, want...)
	}
	p.write("Pulumi.prod.yaml", strings.Replace(p.read("Pulumi.prod.yaml"), "  keelson:ci:\n", "  keelson:ci:\n    environment: '*'\n", 1))
	p.start("ci", "prod", "--json").exits(0, `"approval": "always"`, `"environment": ""`)
}

func TestWorkflowsAreIdlePinnedAndClosedToForks(t *testing.T) {
	paths, err := filepath.Glob("../.github/workflows/*.yml")
	must(t, err)
	steps := decodeYAML[struct{ Runs struct{ Steps workflowSteps } }](t, "../.github/actions/tools/action.yml").Runs.Steps
	for _, path := range paths {
		for name, job := range decodeYAML[workflow](t, path).Jobs {
			// GitHub gives a fork's pull request no variables.
			if steps = append(steps, job.Steps...); strings.Contains(job.If, "vars.KEELSON_STACKS") == (name == "fork" || name == "conformance") {
				t.Errorf("%s runs before it is configured, or never", name)
			}
		}
	}
	pinned := regexp.MustCompile(`^$|^\./|@[0-9a-f]{40}$`)
	for _, step := range steps {
		if !pinned.MatchString(step.Uses) || strings.Contains(step.Run, "${{") {
			t.Errorf("%+v is not pinned, or has an expression in its script", step)
		}
	}
	for name, job := range decodeYAML[workflow](t, "../.github/workflows/review.yml").Jobs {
		harmless := job.RunsOn == "ubuntu-latest" && len(job.Permissions) == 1 && job.Permissions["contents"] == "read"
		if !harmless && !strings.Contains(job.If, "head.repo.full_name == github.repository") {
			t.Errorf("%s gives a fork credentials or a runner", name)
		}
	}
}
