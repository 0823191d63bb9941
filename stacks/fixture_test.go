package stacks

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// draft is a stack file under construction. It starts valid, so that a test states only what differs.
type draft struct {
	name string
	// sections are written as "key: value", without the keelson: prefix.
	sections []string
}

// validDraft has the clusters hub and shop, and is valid under the name of any environment.
func validDraft(name string) draft {
	return draft{name, []string{
		`account: "111111111111"`,
		`region: us-east-1`,
		`backend: s3://example-` + name,
		`network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b, us-east-1c]}`,
		`access: {admins: ["arn:aws:iam::111111111111:role/admin"], publicCidrs: [203.0.113.0/24]}`,
		`gitops: {repo: "https://git.example.com/platform.git"}`,
		`hub: {cluster: hub}`,
		`clusters: {hub: {version: "1.35"}, shop: {version: "1.35"}}`,
	}}
}

// ownRange is for a stack that joins the hub of a validDraft.
const ownRange = "network: {cidr: 10.20.0.0/16, zones: [us-east-1a, us-east-1b, us-east-1c]}"

// with replaces or adds whole sections. A key alone removes its section.
func (d draft) with(sections ...string) draft {
	d.sections = slices.Clone(d.sections)
	for _, section := range sections {
		key, _, hasValue := strings.Cut(section, ":")
		d.sections = slices.DeleteFunc(d.sections, func(old string) bool { return strings.HasPrefix(old, key+":") })
		if hasValue {
			d.sections = append(d.sections, section)
		}
	}
	return d
}

// withCluster returns a clusters section in which hub or shop has these keys besides its version.
func withCluster(key, keys string) string {
	other := map[string]string{"hub": "shop", "shop": "hub"}[key]
	return fmt.Sprintf(`clusters: {%s: {version: "1.35"}, %s: {version: "1.35", %s}}`, other, key, keys)
}

func (d draft) String() string {
	text := "config:\n"
	for _, section := range d.sections {
		text += "  " + stackfile.Namespace + strings.ReplaceAll(section, "\n", "\n  ") + "\n"
	}
	return text
}

// project is a folder of stack files, and the program that loads them on a fixed day.
type project struct {
	Program
	t   *testing.T
	dir string
}

func newProject(t *testing.T) *project {
	t.Helper()
	return &project{Program: New(), t: t, dir: t.TempDir()}
}

func (p *project) write(path, content string) {
	p.t.Helper()
	path = filepath.Join(p.dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		p.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) loadText(name, content string) *Stack {
	p.t.Helper()
	p.write(stackfile.Name(name), content)
	s, err := p.Load(p.dir, name)
	if err != nil {
		p.t.Fatal(err)
	}
	return s
}

func (p *project) load(d draft) *Stack {
	p.t.Helper()
	return p.loadText(d.name, d.String())
}

// valid loads a stack that may have warnings, but no errors.
func (p *project) valid(d draft) *Stack {
	p.t.Helper()
	s := p.load(d)
	if err := s.Err(); err != nil {
		p.t.Fatal(err)
	}
	return s
}

// wantProblems wants exactly these problems, in order, each with a file, a line, a key and a fix.
// A wanted problem is how it starts after its line, and then after each "…" something further on in it.
func wantProblems(t *testing.T, s *Stack, want ...string) {
	t.Helper()
	got := s.Problems()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		p, parts := got[i], strings.Split(want[i], "…")
		var rest string
		rest, ok = strings.CutPrefix(strings.Replace(p.String(), stackfile.Namespace, "", 1), fmt.Sprintf("%s:%d: %s", stackfile.Name(s.Name), p.Line, parts[0]))
		for _, part := range parts[1:] {
			var found bool
			_, rest, found = strings.Cut(rest, part)
			ok = ok && found
		}
		ok = ok && p.Key != "" && p.Fix != ""
	}
	if !ok {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// checkEach loads base with each section in turn, and wants the one problem beside it or, for "", none.
func checkEach(t *testing.T, base draft, cases [][2]string) {
	t.Helper()
	for _, tt := range cases {
		t.Run(fmt.Sprintf("%s %.80s", base.name, tt[0]), func(t *testing.T) {
			wantProblems(t, newProject(t).load(base.with(tt[0])), slices.DeleteFunc(tt[1:], func(want string) bool { return want == "" })...)
		})
	}
}

// repeated returns n items for a flow list or map, from a format that takes their number.
func repeated(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ", ")
}

func clusterOf(s *Stack, key string) *Cluster {
	return s.Clusters[slices.IndexFunc(s.Clusters, func(c *Cluster) bool { return c.Key == key })]
}

// addonOf returns nil if the cluster does not get the add-on.
func addonOf(s *Stack, cluster, name string) *addon.Resolved {
	for _, r := range clusterOf(s, cluster).Addons() {
		if r.Addon.Name == name {
			return r
		}
	}
	return nil
}
