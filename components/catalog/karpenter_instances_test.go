package catalog_test

import (
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/components/catalog"
)

func TestAPoolIsCheckedAgainstTheInstanceTypesAndNeverRefusedForThem(t *testing.T) {
	for _, tt := range []struct{ ami, pool, architectures, warning string }{
		{"al2023", "", "[amd64]", ""},
		{"al2023", "families: [m7g, c7gn]", "[arm64]", ""},
		{"al2023", "families: [c7i-flex, g6], sizes: [large]", "[amd64]", "families: …g6"},
		{"al2023", "families: [m7g, m7i], architectures: [arm64, amd64], sizes: [medium, metal-24xl]", "[arm64, amd64]", ""},
		// These may have nodes, which must stay as they are.
		{"al2023", "families: [m7g, m7i]", "[amd64]", "families: …m7g is arm64"},
		{"al2023", "families: [m99g]", "[amd64]", "families: …table of instance types"},
		{"al2023", "families: [m7g, SECRET]", "[amd64]", "families: …m7g is arm64"},
		{"al2023", "sizes: [SECRET]", "[amd64]", ""},

		{"al2023", "families: [m7g], architectures: [amd64]", "[amd64]", "families: …m7g is arm64"},
		{"al2023", "families: [a1]", "[arm64]", "families: …does not run on a1"},
		{"bottlerocket", "families: [a1]", "[arm64]", ""},
		{"bottlerocket", "families: [mac2]", "[amd64]", "families: …does not run on mac2"},
		{"al2023", "families: [t3], sizes: [nano, micro]", "[amd64]", "families: …t3…no room"},
		{"al2023", "sizes: [small]", "[amd64]", "sizes: …small"},
		{"al2023", "families: [m7i], sizes: [large, 3xl]", "[amd64]", "sizes: …3xl"},
	} {
		t.Run(tt.pool, func(t *testing.T) {
			install := settingsOf(t, catalog.Karpenter, "{ami: "+tt.ami+"@latest, nodePools: {default: {"+tt.pool+"}}}").Configure(shop())
			expectAt(t, install.Objects, map[string]string{"1.spec.template.spec.requirements.1.values": tt.architectures})
			if len(install.Problems) != min(1, len(tt.warning)) {
				t.Fatalf("got %+v, want %q", install.Problems, tt.warning)
			}
			for _, p := range install.Problems {
				for part := range strings.SplitSeq(tt.warning, "…") {
					if !p.Warning || !strings.Contains(p.Setting[2]+": "+p.Message, part) {
						t.Errorf("got %+v, want %q", p, tt.warning)
					}
				}
			}
		})
	}
}
