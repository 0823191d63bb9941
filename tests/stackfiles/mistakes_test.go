package stackfiles

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/stackfile"
)

// mistake is one error in cleanFile. None depends on a value that another changes.
type mistake struct {
	// path is the key that must be reported.
	path string
	make func(root *yaml.Node)
	// says is in the problem's message or fix.
	says string
	// inEditor is true if the schema must refuse it too.
	inEditor bool
}

func wrongValue(path, value, says string, inEditor bool) mistake {
	return mistake{path, func(root *yaml.Node) { *find(root, path).value = *parse(value) }, says, inEditor}
}

func extraKey(path, value, says string, inEditor bool) mistake {
	return mistake{path, func(root *yaml.Node) { add(root, path, value) }, says, inEditor}
}

func misspelt(path, written string) mistake {
	start := path[:strings.LastIndex(path, ".")+1]
	return mistake{start + written, func(root *yaml.Node) {
		key := find(root, path).key
		key.Value = strings.Replace(key.Value, path[len(start):], written, 1)
	}, "did you mean " + path[len(start):] + "?", true}
}

var mistakes = []mistake{
	misspelt("backend", "bakend"),
	misspelt("access.viewers", "viewrs"),
	misspelt("clusters.hub.version", "versiom"),
	misspelt("addons.cert-manager.email", "e-mail"),
	misspelt("addons.kyverno", "kyvrno"),
	misspelt("nodeGroups.batch.maxSize", "max_size"),
	extraKey("network.flowLogs", "true", "already", false),
	extraKey("protect", "false", "already", false),
	extraKey("clusters.shop.addons.karpenter.spot", "true", "unknown key", true),
	wrongValue("clusters.shop.version", "1.40", `quote it: "1.40"`, true),
	wrongValue("hub.members.stage.account", "022222222222", `quote it: "022222222222"`, false),
	wrongValue("addons.metrics-server.values.tag", "1.10", `"1.10"`, false),
	wrongValue("addons.metrics-server.values.answer", "no", "true or false", false),
	wrongValue("nodeGroups.batch.spot", "yes", "true or false", true),
	wrongValue("nodeGroups.batch.os", "windows", "al2023, bottlerocket", true),
	wrongValue("clusters.hub.addons.kube-prometheus-stack.storageGiB", "20Gi", "without a unit", true),
	wrongValue("addons.external-dns.policy", "upsert", "upsert-only", true),
	wrongValue("network.endpoints", "ecr.api", "must be a list", true),
	wrongValue("tags.team", "{secure: AAA}", "--plaintext", true),
	wrongValue("logDays", "31", "CloudWatch", false),
	wrongValue("network.cidr", "10.10.0.0/24", "/16 to /20", false),
	wrongValue("network.zones[1]", "eu-west-1b", "not an availability zone", false),
	wrongValue("access.publicCidrs[0]", "203.0.113.7/24", "203.0.113.0/24", false),
	wrongValue("dns.zone", "dev_1.example.com", "not a domain name", false),
	wrongValue("addons.widgets.iam[0].actions[0]", "GetObject", "not an IAM action", false),
	wrongValue("apps.web.team", "shpo", "did you mean shop?", false),
	extraKey("clusters.shop.apps.wbe", "{}", "did you mean web?", false),
	extraKey("nodeGroups.GPU", "{}", "lower-case", false),
}

func TestAllMistakesAreReportedAtOnceEachAtItsLineAndKey(t *testing.T) {
	for seed := range 2 * len(mistakes) {
		w, root := newWriter(seed), cleanFile()
		w.layOut(root)
		var made []mistake
		for _, i := range w.Perm(len(mistakes))[:1+seed%len(mistakes)] {
			mistakes[i].make(root)
			made = append(made, mistakes[i])
		}
		content := w.save(root)
		written, got := parse(content), errorsOf(load(t, content))
		for _, m := range made {
			start := fmt.Sprintf("Pulumi.dev.yaml:%d: keelson:%s: ", find(written, m.path).line(), m.path)
			i := slices.IndexFunc(got, func(p stackfile.Problem) bool {
				return strings.HasPrefix(p.String(), start) && strings.Contains(p.String(), m.says) && p.Fix != ""
			})
			if i < 0 {
				t.Errorf("seed %d: no problem starts with %q and says %q", seed, start, m.says)
				continue
			}
			got = slices.Delete(got, i, i+1)
		}
		if len(got) > 0 {
			t.Errorf("seed %d: problems that nobody made: %q", seed, got)
		}
	}
}

func TestAnyDamagedValueIsRefusedOrReadAndTheSchemaRefusesNoMore(t *testing.T) {
	for seed := range 150 {
		w, root := newWriter(seed), cleanFile()
		p := pick(w, places(root)...)
		value := pick(w, "null", `""`, "{}", "[]", "[[]]", "[null]", "{a: b}", "{secure: AAA}", "1.30", "-1", "0", "true", "text", `"{"`, `'["a"]'`)
		*p.value = *parse(value)
		content := render(root, 2)
		problems := errorsOf(load(t, content))
		for _, problem := range problems {
			if problem.Line == 0 || problem.Key == "" || problem.Fix == "" {
				t.Errorf("%s: %s gives the unusable problem %#v", p.path, value, problem)
			}
		}
		if err := validate(content); err != nil && len(problems) == 0 {
			t.Errorf("%s: %s is accepted, but the schema says: %v", p.path, value, err)
		}
	}
}

func TestTwoHundredClustersCanShareAnAnchor(t *testing.T) {
	root := cleanFile()
	shop := find(root, "clusters.shop").value
	*shop = *parse(`&shop {version: "1.35", labels: {tier: web}, nodeGroups: {batch: {size: 0}}}`)
	clusters := find(root, "clusters").value
	for i := range 198 {
		clusters.Content = append(clusters.Content, parse(fmt.Sprint("c", i)), &yaml.Node{Kind: yaml.AliasNode, Value: "shop"})
	}
	if s := load(t, render(root, 2)); s.Err() != nil || len(s.Clusters) != 200 {
		t.Errorf("got %d clusters, and %v", len(s.Clusters), s.Err())
	}
}
