package gitops

import "github.com/keelson-platform/keelson/components/addon"

// namespacesAccount is the name in kube-system that Argo CD impersonates to make and delete previews' namespaces.
func (f Fleet) namespacesAccount() string { return "keelson-previews-" + f.Stack }

// NamespacesProject returns an AppProject that may make the namespaces that match a pattern, and bind roles in them.
func (f Fleet) NamespacesProject(name, cluster, pattern string) addon.Object {
	return f.Object("AppProject", name, addon.Values{
		"description":                "Keelson: the namespaces of previews",
		"sourceRepos":                []string{f.Repo},
		"destinations":               []any{addon.Values{"name": f.clusterName(cluster), "namespace": pattern}},
		"clusterResourceWhitelist":   []any{addon.Values{"group": "", "kind": "Namespace", "name": pattern}},
		"namespaceResourceWhitelist": []any{groupKind(rbacGroup, "RoleBinding")},
		"destinationServiceAccounts": impersonate("kube-system", f.namespacesAccount()),
	})
}

// NamespacesRights returns what a NamespacesProject needs on its cluster.
func (f Fleet) NamespacesRights() []addon.Object {
	name, manage := f.namespacesAccount(), []string{"get", "create", "update", "patch", "delete"}
	return []addon.Object{
		{"apiVersion": rbacGroup + "/v1", "kind": "ClusterRole", "metadata": addon.Values{"name": name}, "rules": []any{
			addon.Values{"apiGroups": []string{""}, "resources": []string{"namespaces"}, "verbs": manage},
			addon.Values{"apiGroups": []string{rbacGroup}, "resources": []string{"rolebindings"}, "verbs": manage},
			addon.Values{"apiGroups": []string{rbacGroup}, "resources": []string{"clusterroles"}, "resourceNames": []string{"admin"}, "verbs": []string{"bind"}},
		}},
		binding("ClusterRoleBinding", addon.Values{"name": name}, "ClusterRole", name, impersonated(name)),
	}
}
