package diff

import (
	"encoding/json"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

func TestTheSharedDocumentIsFoundInThePlansOfEveryRelease(t *testing.T) {
	template, err := gitops.ValuesTemplate(object{"addons": object{"web": "1.2.3"}, "revisions": object{"dev-shop": "1"}})
	if err != nil {
		t.Fatal(err)
	}
	for form, value := range map[string]any{
		"values":       template,
		"valuesObject": object{"shared": `{"addons": {"web": "1.2.3"}}`},
	} {
		set := object{"spec": object{"template": object{"spec": object{"source": object{"helm": object{form: value}}}}}}
		var shared object
		if err := json.Unmarshal([]byte(sharedDocument(set)), &shared); err != nil {
			t.Fatal(err)
		}
		if got := tree.Get[string](shared, "addons", "web"); got != "1.2.3" {
			t.Errorf("%s: got %q", form, got)
		}
		if (Side{}).splitSet(set); len(helmOf(set)) > 0 {
			t.Errorf("%s would be shown as a change of the set: %v", form, set)
		}
	}
}
