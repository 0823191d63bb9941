package stackfiles

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/encoding"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/config"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// writer spells a file in one of the many ways that mean the same.
type writer struct{ *rand.Rand }

func newWriter(seed int) writer { return writer{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (w writer) oneIn(n int) bool { return w.IntN(n) == 0 }

func pick[T any](w writer, choices ...T) T { return choices[w.IntN(len(choices))] }

// layOut changes the order of keys, the styles and the comments.
func (w writer) layOut(root *yaml.Node) {
	shuffle := func(n *yaml.Node) {
		w.Shuffle(len(n.Content)/2, func(i, j int) {
			pairs := n.Content
			pairs[2*i], pairs[2*i+1], pairs[2*j], pairs[2*j+1] = pairs[2*j], pairs[2*j+1], pairs[2*i], pairs[2*i+1]
		})
	}
	all := places(root)
	shuffle(all[0].parent)
	for _, p := range all {
		switch n := p.value; {
		case n.Kind != yaml.ScalarNode:
			n.Style = pick(w, 0, 0, 0, yaml.FlowStyle)
		case n.Tag == "!!str":
			n.Style = pick(w, n.Style, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle)
		}
		if p.value.Kind == yaml.MappingNode {
			shuffle(p.value)
		}
		if p.parent == all[0].parent && w.oneIn(3) {
			p.key.HeadComment = "café: {not: a key}"
		}
		if p.parent == all[0].parent && w.oneIn(5) {
			p.key.Value = strings.TrimPrefix(p.key.Value, stackfile.Namespace)
		}
	}
}

// save adds what editors add.
func (w writer) save(root *yaml.Node) string {
	text := pick(w, "", "---\n", "# first\n\n") + render(root, pick(w, 2, 3, 4)) + pick(w, "", "\n\n", "...\n", "---\n")
	return pick(w, "", "\ufeff") + strings.ReplaceAll(text, "\n", pick(w, "\n", "\r\n"))
}

// respell uses the harmless differences in values, and the forms that `pulumi config set` and `rm` write.
func (w writer) respell(root *yaml.Node) {
	for _, path := range []string{"dns.zone", "ci.host"} {
		n := find(root, path).value
		n.Value = pick(w, n.Value, strings.ToUpper(n.Value)) + pick(w, "", ".")
	}
	find(root, "backend").value.Value += pick(w, "", "/")
	find(root, "dns.zoneId").value.Value = pick(w, "", "/hostedzone/") + "Z0123456789"
	for _, absent := range [][2]string{
		{"charts", "{}"}, {"images", "{}"}, {"environment", "dev"}, {"gitops.revision", "main"}, {"dns.parent", "{}"}, {"hub.from", "[]"},
		{"network.controlPlaneSubnets", "[]"}, {"network.natPerZone", "false"}, {"access.privateFrom", "[]"}, {"clusters.shop.flux", "{}"},
		{"clusters.shop.nodeGroups", "{}"}, {"addons.kyverno.values", "{}"}, {"apps.web.previews", "{}"}, {"apps.web.images.web.update", "{}"},
	} {
		if w.oneIn(2) {
			add(root, absent[0], pick(w, absent[1], "null", "~"))
		}
	}
	for _, p := range places(root) {
		var value any
		switch n := p.value; {
		case p.open() || strings.Contains(render(n, 2), "secure:"):
		case (n.Tag == "!!int" || n.Tag == "!!bool") && w.oneIn(2):
			n.Tag = "!!str"
		case n.Value == "111111111111" && w.oneIn(2):
			n.Tag, n.Style = "!!int", 0
		case n.Kind != yaml.ScalarNode && w.oneIn(15):
			n.SetString(string(must(json.Marshal(must(&value, n.Decode(&value))))))
			n.Content, n.Style = nil, 0
		}
	}
}

// share moves some values, and parts of some maps, into anchors.
func (w writer) share(root *yaml.Node) {
	anchors := &yaml.Node{Kind: yaml.SequenceNode}
	alias := func(n yaml.Node) *yaml.Node {
		n.Anchor = fmt.Sprint("a", len(anchors.Content))
		anchors.Content = append([]*yaml.Node{&n}, anchors.Content...) // what is inside it must come first
		return &yaml.Node{Kind: yaml.AliasNode, Value: n.Anchor}
	}
	for _, p := range places(root) {
		switch n := p.value; {
		case w.oneIn(20):
			*n = *alias(*n)
		case n.Kind == yaml.MappingNode && len(n.Content) > 2 && w.oneIn(8):
			merged := alias(yaml.Node{Kind: yaml.MappingNode, Content: n.Content[2:]})
			n.Content = append(n.Content[:2:2], &yaml.Node{Kind: yaml.ScalarNode, Value: "<<"}, merged)
		}
	}
	root.Content = append([]*yaml.Node{parse("x-shared"), anchors}, root.Content...)
}

func readAsPulumi(content string) *workspace.ProjectStack {
	unmarked := []byte(strings.TrimPrefix(content, "\ufeff"))
	return must(workspace.LoadProjectStackBytes(nil, &workspace.Project{Name: "keelson"}, unmarked, "Pulumi.dev.yaml", encoding.YAML))
}

// configSet has Pulumi's own code set a key to the value that it has, which rewrites the whole file.
func configSet(t *testing.T, content string) string {
	stack, path := readAsPulumi(content), filepath.Join(t.TempDir(), "Pulumi.dev.yaml")
	must(stack, stack.Config.Set(config.MustMakeKey("keelson", "logDays"), config.NewValue("30"), true))
	return string(must(os.ReadFile(must(path, stack.Save(path)))))
}

func planOf(t *testing.T, content string) string {
	t.Helper()
	stack := load(t, content)
	if err := stack.Err(); err != nil {
		t.Fatalf("%v\n%s", err, content)
	}
	return string(must(json.Marshal(must(plan.Of(stack)))))
}

func TestEquivalentSpellingsGiveTheSamePlan(t *testing.T) {
	want := planOf(t, render(cleanFile(), 2))
	for seed := range 18 {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, root := newWriter(seed), cleanFile()
			w.respell(root)
			w.layOut(root)
			w.share(root)
			content := w.save(root)
			if seed%3 == 0 {
				content = configSet(t, content)
			}
			if got := planOf(t, content); got != want {
				i := 0
				for got[i] == want[i] {
					i++
				}
				i = max(0, i-150)
				t.Errorf("the plan has\n%.300s\ninstead of\n%.300s\nfor\n%s", got[i:], want[i:], content)
			}
			if err := validate(content); err != nil {
				t.Errorf("the schema refuses it: %v\n%s", err, content)
			}
			engine := map[string]string{}
			for key, value := range must(readAsPulumi(content).Config.Decrypt(config.NewBlindingDecrypter())) {
				engine[key.String()] = value
			}
			file := stackfile.Parse("f.yaml", []byte(content))
			if file.CompareWith(engine); file.Failed() {
				t.Errorf("plain pulumi would refuse it: %v\n%s", file.Problems(), content)
			}
		})
	}
}
