package diff

import (
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/components/addon"
)

func TestAKindWithoutAVersionReachesHelmWithOne(t *testing.T) {
	want := []string{"example.com/v1", "example.com/v1/Widget"}
	all, provider := Releases{}, &addon.Addon{Name: "a", Provides: []addon.Kind{{Group: "example.com", Name: "Widget"}}}
	all.Add("hub", "helm", &addon.Set{Addons: []*addon.Resolved{{Selection: addon.Selection{Addon: provider}}}})
	if got := all["hub"]["a"].Provides; !slices.Equal(got, want) {
		t.Errorf("this program lists %q", got)
	}
	if got := (Release{Provides: []string{"example.com/", "example.com//Widget"}}).apis(); !slices.Equal(got, want) {
		t.Errorf("an older program's list is read as %q", got)
	}
}
