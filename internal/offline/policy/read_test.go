package policy_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/offline/policy"
)

const service = "{apiVersion: v1, kind: Service, metadata: {name: a}}"

func TestAFolderIsReadWithItsListsAndWithoutItsOtherFiles(t *testing.T) {
	dir := writeFiles(t, map[string]string{
		"a.yaml":         "---\n# nothing\n---\n" + service + "\n---\nreplicas: 2\n",
		"b/list.yml":     "apiVersion: v1\nkind: List\nitems:\n- " + service + "\n- {apiVersion: batch/v1, kind: Job, metadata: {generateName: a-}}\n",
		"c.json":         "{\n\t\"apiVersion\": \"v1\", \"kind\": \"Service\", \"metadata\": {\"name\": \"a\"}\n}",
		"README.md":      "{{",
		".github/ci.yml": "{{",
	})
	objects, skipped, err := policy.Read(dir, nil)
	must(t, err)
	var places []string
	for _, d := range objects {
		places = append(places, fmt.Sprintf("%s:%d", d.File, d.Line()))
	}
	const want = "[a.yaml:4 b/list.yml:4 b/list.yml:5 c.json:1] [a.yaml:6]"
	if got := strings.ReplaceAll(fmt.Sprint(places, skipped), dir+string(filepath.Separator), ""); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if objects, _, err := policy.Read(policy.Stdin, strings.NewReader(service)); err != nil || len(objects) != 1 {
		t.Errorf("standard input gives %v, %v", objects, err)
	}
}

func TestWhatCannotBeCheckedIsAnError(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"holds no Kubernetes objects": {"values.yaml": "a: b"},
		"web must be rendered first":  {"a.yaml": service, "web/Chart.yaml": "name: web"},
		"a.yaml:2: not valid YAML":    {"a.yaml": "a: b\n  c: d"},
		"a.yaml:1: an object needs":   {"a.yaml": "{kind: Pod, metadata: {name: a}}"},
		"a.yaml:1: this is no":        {"a.yaml": "- " + service},
	} {
		if _, _, err := policy.Read(writeFiles(t, files), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
