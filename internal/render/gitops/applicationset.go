package gitops

import "github.com/keelson-platform/keelson/components/addon"

// InCluster is the address by which Argo CD knows the cluster that it runs on.
const InCluster = "https://kubernetes.default.svc"

// ApplicationSet returns the stack's ApplicationSet. values is what ValuesTemplate returns, or an input that yields it.
//
// No Application that it leads to has a finalizer, so deleting one, the set, a Secret or a label uninstalls nothing.
func (f Fleet) ApplicationSet(values any) addon.Object {
	key := `{{ index .metadata.labels "` + ClusterLabel + `" }}`
	source := f.Source()
	source["helm"] = addon.Values{"releaseName": "keelson", "values": values}
	return f.Object("ApplicationSet", SetName(f.Stack), addon.Values{
		"goTemplate":        true,
		"goTemplateOptions": []any{"missingkey=error"},
		"generators": []any{addon.Values{"clusters": addon.Values{"selector": addon.Values{
			"matchLabels": addon.Values{StackLabel: f.Stack, DeliveryLabel: string(ByArgoCD)},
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
				"syncPolicy":  SyncPolicy(true, noClientValidation), // a cluster may lose its last add-on
				// Each entry would be one more copy of the shared document, and the set undoes a rollback anyway.
				"revisionHistoryLimit": 0,
			},
		},
	})
}
