package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

func resultsOf(t *testing.T, printed string) []stackResult {
	t.Helper()
	var all struct{ Stacks []stackResult }
	if err := json.Unmarshal([]byte(printed), &all); err != nil {
		t.Fatalf("%v:\n%s", err, printed)
	}
	return all.Stacks
}

func TestCheckTakesAllStacks(t *testing.T) {
	dir := newProject(t, map[string]string{"broken": "config: [", "dev": devFile})
	var text, all, one strings.Builder
	code, stderr := runIn(t, dir, "check", &text)
	if code != 1 || !strings.Contains(text.String(), "== dev ==\ndev is in order.\n") || !strings.HasSuffix(stderr, "Failed: broken.\n") {
		t.Errorf("exit code %d:\n%s%s", code, &text, stderr)
	}
	runIn(t, dir, "check dev broken --json", &all)
	runIn(t, dir, "check dev --json", &one)
	results := resultsOf(t, all.String())
	if len(results) != 2 || results[0].ExitCode != 0 || results[1].ExitCode != 1 || oneLine(string(results[0].Result)) != oneLine(one.String()) {
		t.Errorf("got:\n%s\nand of dev alone:\n%s", &all, &one)
	}
}

func TestWhatDoesNotSuitSeveralStacksIsRefused(t *testing.T) {
	dir := newProject(t, map[string]string{"dev": devFile, "stage": devFile})
	for line, want := range map[string]string{
		"check dev stag":                   "there is no Pulumi.stag.yaml",
		"fleet ../dev":                     "there is no",
		"check --manifests -":              "standard input",
		"check --manifests x --cluster a":  "--cluster needs exactly one stack",
		"status dev --profile dev=a":       "set AWS_PROFILE",
		"status --profile prod=a":          "one of the stacks dev, stage",
		"status --profile dev=a --sandbox": "none of the others",
	} {
		if code, stderr := runIn(t, dir, line, io.Discard); code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit code %d:\n%s", line, code, stderr)
		}
	}
}

func TestStatusSignsInToEachStackAlone(t *testing.T) {
	var mu sync.Mutex
	var signed []string
	sts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		signed = append(signed, regexp.MustCompile(`.*Credential=(\w+)/\d+/([\w-]+)/.*`).ReplaceAllString(r.Header.Get("Authorization"), "$1 $2"))
		_, _ = fmt.Fprint(w, `<GetCallerIdentityResponse><GetCallerIdentityResult><Account>999999999999</Account></GetCallerIdentityResult></GetCallerIdentityResponse>`)
	}))
	defer sts.Close()
	dir := newProject(t, map[string]string{"dev": devFile, "stage": strings.NewReplacer("us-east-1", "eu-west-1", "s3://example", "s3://other").Replace(devFile)})
	for name, content := range map[string]string{"aws": "", "kubectl": "", "config": "[profile one]\naws_access_key_id = PROFILE\naws_secret_access_key = x\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for name, value := range map[string]string{
		"PATH": dir, "PULUMI_CONFIG_PASSPHRASE": "x", "AWS_ENDPOINT_URL": sts.URL, "AWS_ENDPOINT_URL_STS": sts.URL, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": filepath.Join(dir, "config"), "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_REGION": "",
		"AWS_ACCESS_KEY_ID": "AMBIENT", "AWS_SECRET_ACCESS_KEY": "x", "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	var out strings.Builder
	code, stderr := runIn(t, dir, "status --profile dev=one --json", &out)
	if want := []string{"PROFILE us-east-1", "AMBIENT eu-west-1"}; code != 1 || !slices.Equal(signed, want) || os.Getenv("AWS_REGION") != "" {
		t.Errorf("exit code %d, and STS saw %q:\n%s", code, signed, stderr)
	}
	for _, result := range resultsOf(t, out.String()) {
		if result.ExitCode != 1 || !strings.Contains(result.Error, "the credentials are for account 999999999999") {
			t.Errorf("got %+v", result)
		}
	}
}
