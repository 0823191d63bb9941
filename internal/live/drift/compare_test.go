package drift

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/manifest"
)

func parse(t *testing.T, text string) object {
	t.Helper()
	documents, err := manifest.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents[0].Object
}

func managedBy(manager, fields string) string {
	return fmt.Sprintf("metadata: {managedFields: [{manager: %s, fieldsV1: %s}]}\n", manager, fields)
}

func lines(fields []Field) (all []string) {
	for _, f := range fields {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", f.Path, show(f.Expected), show(f.Actual), f.By)))
	}
	return all
}

func fieldsOf(differences []difference) (fields []Field) {
	for _, d := range differences {
		fields = append(fields, d.Field)
	}
	return fields
}

func TestWhatTheClusterDoesByItselfIsNoDrift(t *testing.T) {
	for name, c := range map[string][2]string{
		"defaults":           {`spec: {ports: [{port: 80}]}`, `spec: {type: ClusterIP, ports: [{port: 80, protocol: TCP}]}`},
		"dropped empties":    {`spec: {hostNetwork: false, args: [], resources: {limits: {}}, priority: 0, x: ""}`, `spec: {}`},
		"empty as a default": {`spec: {clusterIP: "", ports: [{nodePort: 0}]}`, `spec: {clusterIP: 10.0.0.1, ports: [{nodePort: 30000}]}`},
		"quantities":         {`limits: {cpu: 0.5, memory: 1024Mi, gpu: 1, disk: 1e3}`, `limits: {cpu: 500m, memory: 1Gi, gpu: "1", disk: 1k}`},
		"order of names":     {`env: [{name: a}, {name: b}]`, `env: [{name: b}, {name: a}]`},
		"injected CA":        {`webhooks: [{name: a, clientConfig: {caBundle: Cg==}}]`, `webhooks: [{name: a, clientConfig: {caBundle: abcd}}]`},
		"status":             {`status: {ready: 0}`, `status: {ready: 2}`},
		"a controller's key": {`data: {a: b}`, managedBy("cert-manager", `{f:data: {f:c: {}}}`) + `data: {a: b, c: d}`},
		"a restart": {`spec: {template: {metadata: {}}}`,
			managedBy("kubectl-rollout", `{f:spec: {f:template: {f:metadata: {f:annotations: {.: {}, f:kubectl.kubernetes.io/restartedAt: {}}}}}}`) +
				`spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}`},
	} {
		if found := compare(parse(t, c[0]), parse(t, c[1]), nil); len(found) > 0 {
			t.Errorf("%s: %q", name, lines(fieldsOf(found)))
		}
	}
}

func TestHandEditsAreNamedAndUndone(t *testing.T) {
	for name, c := range map[string]struct {
		expected, live string
		want           []string
	}{
		"a value":        {`spec: {replicas: 1}`, managedBy("kubectl", `{f:spec: {f:replicas: {}}}`) + `spec: {replicas: 5}`, []string{"spec.replicas 1 5 kubectl"}},
		"from zero":      {`spec: {replicas: 0}`, `spec: {replicas: 2}`, []string{"spec.replicas 0 2"}},
		"from false":     {`spec: {privileged: false}`, `spec: {privileged: true}`, []string{"spec.privileged false true"}},
		"from empty":     {`data: {policy.csv: ""}`, `data: {policy.csv: admin}`, []string{`data["policy.csv"] "" "admin"`}},
		"a quantity":     {`limits: {memory: 1Gi}`, `limits: {memory: 1G}`, []string{`limits.memory "1Gi" "1G"`}},
		"no quantity":    {`data: {a: 1000m}`, `data: {a: "1"}`, []string{`data.a "1000m" "1"`}},
		"a removed key":  {`data: {a: b}`, `data: {}`, []string{`data.a "b" nothing`}},
		"a longer list":  {`args: [a]`, `args: [a, b]`, []string{`args ["a"] ["a","b"]`}},
		"an empty list":  {`repos: []`, `repos: ["*"]`, []string{`repos [] ["*"]`}},
		"a list's place": {`rules: [{verbs: [get]}]`, `rules: [{verbs: ["*"]}]`, []string{`rules[0].verbs[0] "get" "*"`}},
		"named items": {`env: [{name: a, value: x}, {name: b}]`, `env: [{name: c}, {name: a, value: z}, {name: d}]`, []string{
			`env[name=a].value "x" "z"`, `env[name=b] {"name":"b"} nothing`, `env[name=c] nothing {"name":"c"}`, `env[name=d] nothing {"name":"d"}`,
		}},
		"an added field": {`containers: [{name: a}]`,
			managedBy("kubectl-set", `{f:containers: {'k:{"name":"a"}': {f:env: {.: {}, 'k:{"name":"X"}': {}}}}}`) + `containers: [{name: a, env: [{name: X}], tty: true}]`,
			[]string{`containers[name=a].env nothing [{"name":"X"}] kubectl-set`}},
	} {
		expected, live := parse(t, c.expected), parse(t, c.live)
		found := compare(expected, live, nil)
		if got := lines(fieldsOf(found)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		for _, d := range found {
			d.undo()
		}
		if left := compare(expected, live, nil); len(left) > 0 {
			t.Errorf("%s: undoing left %q", name, lines(fieldsOf(left)))
		}
	}
}

func TestUnstableFieldsAreLeftOut(t *testing.T) {
	const head = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, "
	expected := parse(t, head+`spec: {a.b: 1, items: [{x: 1, z: 1}], filtered: 1, other: 1}}`)
	live := parse(t, head+`spec: {a.b: 2, items: [{x: 2, z: 2}], filtered: 2, other: 2}}`)
	ignored := unstablePaths(expected, []addon.Fields{
		{Group: "apps", Kind: "Deployment", JQ: []string{`.spec["a.b"]`, `.spec.items[]?.x`, `.spec.filtered | select(. == {})`}},
		{Group: "apps", Kind: "Deployment", Name: "another", JQ: []string{`.spec.other`}},
	})
	want := []string{"spec.filtered 1 2", "spec.items[0].z 1 2", "spec.other 1 2"}
	if got := lines(fieldsOf(compare(expected, live, ignored))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretsAreComparedAndNeverShown(t *testing.T) {
	secret := target{expected: parse(t, `{apiVersion: v1, kind: Secret, stringData: {same: one, changed: two}}`)}
	found := compare(secret.stored(), parse(t, `data: {same: b25l, changed: aHVudGVyMg==}`), nil)
	f, _ := secret.finding(Subject{}, observation{live: object{}, differences: found})
	if got, want := lines(f.Fields), []string{"data.changed (hidden) (hidden)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	tainted := target{expected: parse(t, `spec: {env: [{name: A, value: hunter2}], image: a, replicas: 1}`), secret: true}
	found = compare(tainted.expected, parse(t, `spec: {image: b, replicas: 2}`), nil)
	f, _ = tainted.finding(Subject{}, observation{live: object{}, differences: found})
	if got, want := lines(f.Fields), []string{"spec.env (hidden) nothing", `spec.image "a" "b"`, "spec.replicas 1 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWithoutASourceTheForeignFieldsAreNamed(t *testing.T) {
	live := parse(t, `
metadata:
  managedFields:
    - {manager: argocd-controller, fieldsV1: {f:spec: {f:paused: {}}}}
    - {manager: kube-controller-manager, subresource: status, fieldsV1: {f:status: {f:ready: {}}}}
    - {manager: kubectl-edit, fieldsV1: {f:spec: {f:containers: {'k:{"name":"web"}': {f:image: {}}}}}}
spec: {paused: false, containers: [{name: side, image: a}, {name: web, image: b}]}
status: {ready: 1}`)
	want := []string{`spec.containers[name=web].image (unknown) "b" kubectl-edit`}
	if got := lines(foreignClaims(live).written(nil, live)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongValuesAreCutToWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("x", 500)
	expected, actual := brief(long+"one"+long, long+"two"+long)
	if !strings.Contains(expected, "one") || !strings.Contains(actual, "two") || len(actual) > 200 {
		t.Errorf("got %s and %s", expected, actual)
	}
}
