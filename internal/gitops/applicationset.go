package gitops

import (
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/tree"
)

// InCluster is the address by which Argo CD knows the cluster that it runs on.
const InCluster = "https://kubernetes.default.svc"

// EncodeShared encodes the shared document so that the ApplicationSet's templating leaves it alone. JSON has two opening
// braces in a row only inside strings, where an escape means the same.
func EncodeShared(document any) (string, error) {
	encoded, err := tree.JSON(document)
	return strings.ReplaceAll(encoded, "{{", `\u007b\u007b`), err
}

// ApplicationSet returns the stack's ApplicationSet. shared is the encoded shared document, or an input that yields it.
//
// No Application that it leads to has a finalizer, so deleting one, the set, a Secret or a label uninstalls nothing.
func (f Fleet) ApplicationSet(shared any) addon.Object {
	key := `{{ index .metadata.labels "` + ClusterLabel + `" }}`
	source := f.Source()
	source["helm"] = addon.Values{"releaseName": "keelson", "valuesObject": addon.Values{
		"shared":  shared,
		"cluster": `{{ index .metadata.annotations "` + StepsAnnotation + `" }}`,
	}}
	return f.Object("ApplicationSet", SetName(f.Stack), addon.Values{
		"goTemplate":        true,
		"goTemplateOptions": []any{"missingkey=error"},
		"generators": []any{addon.Values{"clusters": addon.Values{"selector": addon.Values{
			"matchLabels": addon.Values{StackLabel: f.Stack, DeliveryLabel: "argocd"},
		}}}},
		"syncPolicy": addon.Values{"preserveResourcesOnDeletion": true},
		"template": addon.Values{
			"metadata": addon.Values{
				"name":   ParentName(f.Stack, key),
				"labels": addon.Values{StackLabel: f.Stack, ClusterLabel: key},
			},
			"spec": addon.Values{
				"project":     f.parentProject(),
				"source":      source,
				"destination": addon.Values{"server": InCluster, "namespace": Namespace},
				"syncPolicy":  SyncPolicy(true), // a cluster may lose its last add-on
				// Each entry would be one more copy of the shared document, and the set undoes a rollback anyway.
				"revisionHistoryLimit": 0,
			},
		},
	})
}
