package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/offline/cost"
)

func TestCostCountsWhatAPatchChanges(t *testing.T) {
	dir := newProject(t, map[string]string{"dev": devFile + `  keelson:patches:
    - {type: "aws:eks/nodeGroup:NodeGroup", set: {instanceTypes: [m6i.xlarge], capacityType: ON_DEMAND, scalingConfig: {desiredSize: 5, maxSize: 5}}}
`})
	var text, encoded strings.Builder
	code, stderr := runIn(t, dir, "cost dev", &text)
	if code != 0 || !strings.Contains(oneLine(text.String()), "m6i.xlarge nodes us-east-1 5 $700.80") || !strings.Contains(text.String(), "Left out:") {
		t.Errorf("exit code %d:\n%s%s", code, &text, stderr)
	}
	runIn(t, dir, "cost dev --json", &encoded)
	var estimate cost.Estimate
	if err := json.Unmarshal([]byte(encoded.String()), &estimate); err != nil || !estimate.Complete || estimate.Items[0].Resources["hub/system"] != 5 {
		t.Errorf("%v:\n%s", err, &encoded)
	}
}

func TestDiffShowsTheChangeInCost(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := newProject(t, map[string]string{"dev": strings.Replace(devFile, "1.35", "1.34", 1)})
	for _, line := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm Start"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(line)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
	diff := func(day, flag string, wantCode int) string {
		t.Helper()
		t.Setenv(options.TodayVariable, day)
		var out strings.Builder
		if code, stderr := runIn(t, dir, "diff dev --base HEAD "+flag, &out); code != wantCode {
			t.Errorf("on %s, exit code %d:\n%s%s", day, code, &out, stderr)
		}
		return out.String()
	}
	const standard, extended = "2026-12-01", "2026-12-02" // These are the states of 1.34.
	if got := diff(standard, "", 0) + diff(extended, "", 0); strings.Contains(got, "costs") {
		t.Errorf("the date alone shows a change:\n%s", got)
	}
	if err := os.WriteFile(filepath.Join(dir, "Pulumi.dev.yaml"), []byte(devFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := diff(standard, "", 2); strings.Contains(got, "costs") {
		t.Errorf("an upgrade within standard support changes the cost:\n%s", got)
	}
	for flag, want := range map[string]string{"": "- extended support for 1.34 in us-east-1, 1 to 0: -$365.00", "--markdown": "(`-$365.00`)", "--json": `"monthly": -365`} {
		if got := diff(extended, flag, 2); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
