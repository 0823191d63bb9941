package chartcheck

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// account is a service account that pods run as.
type account struct {
	Namespace, Name string
	// OfHook is true for that of a Helm hook, which is seldom the one that a role is meant for.
	OfHook bool
}

// accountsOf returns the service accounts of a workload, or those that a custom resource asks its operator for.
func accountsOf(object addon.Object, namespace string) (accounts []account) {
	namespace = cmp.Or(tree.Get[string](object, "metadata", "namespace"), namespace)
	names := accountNames(object["spec"])
	if _, isWorkload := podPaths[addon.KindOf(object).String()]; isWorkload && len(names) == 0 {
		names = []string{"default"}
	}
	for _, name := range names {
		accounts = append(accounts, account{namespace, name, hookOf(object) != ""})
	}
	return accounts
}

func accountNames(node any) (names []string) {
	if name := cmp.Or(tree.Get[string](node, "serviceAccountName"), tree.Get[string](node, "serviceAccount")); name != "" {
		return []string{name}
	}
	for _, value := range tree.Get[map[string]any](node) {
		names = append(names, accountNames(value)...)
	}
	for _, item := range tree.Get[[]any](node) {
		names = append(names, accountNames(item)...)
	}
	return names
}

// checkRoles warns of each role that no pod gets. Such an add-on deploys, and then lacks its rights.
func (r *release) checkRoles(out output) {
	if len(r.Roles) == 0 {
		return
	}
	accounts := slices.Clone(out.Accounts)
	for _, object := range r.Objects {
		accounts = append(accounts, accountsOf(object, r.Addon.Namespace)...)
	}
	accounts = slices.DeleteFunc(accounts, func(a account) bool { return a.Namespace != r.Addon.Namespace })
	var used []string
	for _, a := range accounts {
		if !a.OfHook {
			used = append(used, a.Name)
		}
	}
	used = sortedSet(used)
	for _, role := range r.Roles {
		if slices.ContainsFunc(accounts, func(a account) bool { return slices.Contains(role.ServiceAccounts, a.Name) }) {
			continue
		}
		message := fmt.Sprintf("no pod gets its IAM role, since none runs as the service account %s in the namespace %s",
			strings.Join(role.ServiceAccounts, " or "), r.Addon.Namespace)
		if len(used) > 0 {
			message += ": they run as " + strings.Join(used, ", ")
		}
		switch {
		case !r.inFile && !slices.Equal(role.ServiceAccounts, r.RawRole.ServiceAccounts):
			r.warn("remove the values that rename the service account or move its pods, or correct the add-on's Roles", message, "values")
		case len(used) == 0:
			r.warn("set namespace and serviceAccount to those of the pods that call AWS, or remove iam", message, "iam")
		default:
			r.warn("give the add-on serviceAccount: "+strings.Join(used, ", or serviceAccount: "), message, "iam")
		}
	}
}
