//go:build charts

package chartcheck

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/components/catalog"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/stacks"
)

// otherImages switches on the images that everyPart leaves off.
const otherImages = `
argo-cd:
  server: {extensions: {enabled: true, extensionList: [{name: a}]}}
  redis-ha: {exporter: {enabled: true}, sysctlImage: {enabled: true}}
kube-prometheus-stack:
  windowsMonitoring: {enabled: true}
  grafana: {persistence: {enabled: true}, dashboards: {default: {a: {gnetId: 1}}}}
  kube-state-metrics: {kubeRBACProxy: {enabled: true}}
  prometheus-node-exporter: {kubeRBACProxy: {enabled: true}}
kyverno: {reports-server: {config: {etcd: {enabled: false}}}}
metrics-server: {addonResizer: {enabled: true}}
fluent-bit-collector: {hotReload: {enabled: true}}
nvidia-device-plugin: {gfd: {enabled: true}}
`

// typedSettings are those that an add-on needs, or that bring it further objects.
var typedSettings = map[string]addon.Values{"cert-manager": {"email": "platform@acme.io", "solver": "http01"}}

const testMirror = "mirror.acme.io/m"

// publicImage is a second opinion beside imagesOf: any path at a well-known registry that the mirror does not precede.
var publicImage = regexp.MustCompile(`[^/.\w](docker\.io|quay\.io|ghcr\.io|gcr\.io|nvcr\.io|registry\.k8s\.io|public\.ecr\.aws|ecr-public\.aws\.com|reg\.kyverno\.io)/[\w./-]+:\w+`)

// sameImage undoes the differences between two names of one image.
var sameImage = strings.NewReplacer("ecr-public.aws.com/", "public.ecr.aws/", "reg.kyverno.io/", "ghcr.io/", "docker.io/library/", "", "docker.io/", "")

func TestWithAMirrorNoImageOfTheCataloguePointsElsewhere(t *testing.T) {
	charts := os.Getenv("KEELSON_TEST_CHARTS")
	if charts == "" {
		t.Fatal("set KEELSON_TEST_CHARTS to a folder of the full charts")
	}
	p := newProject(t)
	var parts, others addon.Values
	must(t, cmp.Or(yaml.Unmarshal([]byte(everyPart), &parts), yaml.Unmarshal([]byte(otherImages), &others)))
	for _, tt := range []struct {
		stack string
		raw   addon.Values
	}{{"dev", nil}, {"prod", nil}, {"prod", tree.Merge(parts, others)}} {
		plain, mirrored := p.wholeCatalogue(tt.stack, "", tt.raw, charts), p.wholeCatalogue(tt.stack, testMirror, tt.raw, charts)
		for i, r := range mirrored {
			name := tt.stack + " " + r.Addon.Name
			if !r.rendered() {
				t.Fatalf("%s is not rendered: %v %v", name, r.skipped, r.found)
			}
			var origins []string
			for _, image := range r.images() {
				if origin, moved := strings.CutPrefix(image, testMirror+"/"); moved {
					origins = append(origins, sameImage.Replace(origin))
				} else {
					t.Errorf("%s: %s is not on the mirror", name, image)
				}
			}
			if found := publicImage.FindAllString(renderedText(t, r), -1); len(found) > 0 {
				t.Errorf("%s still names %q", name, sortedSet(found))
			}
			// Without the mirror the same search must find the same images, which also holds the tables to the charts.
			if len(plain[i].images()) == 0 {
				t.Errorf("%s has no image without the mirror", name)
			}
			for _, image := range plain[i].images() {
				if !slices.Contains(origins, sameImage.Replace(image)) {
					t.Errorf("%s: %s has no copy among %q", name, image, r.images())
				}
			}
			// Without the mirror, this image is compiled into the controller.
			if r.Addon.Name == catalog.EnvoyGateway.Name && !strings.Contains(strings.Join(origins, " "), "envoyproxy/envoy:") {
				t.Errorf("%s does not name its proxies' image: %q", name, r.images())
			}
			t.Log(name, r.images())
		}
	}
}

// wholeCatalogue renders every add-on of the catalogue for a hub.
func (p *project) wholeCatalogue(name, mirror string, raw addon.Values, charts string) []*release {
	p.t.Helper()
	entries := addon.Values{}
	for _, a := range catalog.All() {
		entries[a.Name] = tree.Merge(typedSettings[a.Name], addon.Values{"values": tree.Merge(nil, tree.Get[addon.Values](raw, a.Name))})
	}
	addons, err := tree.JSON(entries)
	must(p.t, err)
	p.write("Pulumi."+name+".yaml", fmt.Sprintf(`config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://acme-%s
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b, us-east-1c]}
  keelson:access: {admins: ["arn:aws:iam::111111111111:role/admin"], privateFrom: [10.99.0.0/24]}
  keelson:dns: {zone: %[1]s.acme.io, delegated: true}
  keelson:hub: {cluster: hub}
  keelson:clusters: {hub: {version: "1.35"}}
  keelson:images: {mirror: %q}
  keelson:addons: %s
`, name, mirror, addons))
	stack, err := stacks.New().Load(p.dir, name)
	must(p.t, err)
	must(p.t, stack.Err())
	releases, err := examineAll(p.t.Context(), stack, catalog.All(), newRenderer(charts))
	must(p.t, err)
	return releases
}

// renderedText returns a release's objects and its chart's, apart from CRDs, whose descriptions give examples.
func renderedText(t *testing.T, r *release) string {
	objects := slices.Clone(r.Objects)
	documents, err := r.renderer.charts.Render(t.Context(), r.input)
	must(t, err)
	for _, d := range documents {
		if addon.KindOf(d.Object).Name != "CustomResourceDefinition" {
			objects = append(objects, d.Object)
		}
	}
	text, err := tree.JSON(objects)
	must(t, err)
	return text
}
