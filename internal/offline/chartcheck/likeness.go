package chartcheck

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// likeness is equal for the releases that can share a rendering.
type likeness struct {
	// nameless lacks the cluster's name, and the names that Keelson makes for the cluster.
	nameless chartdir.Rendering
	// overlong counts the values that no label can hold, since one cluster's name may fit where another's does not.
	overlong int
	// oddName says that the cluster's name could not be that of a container.
	oddName bool
	// accounts are the service accounts of the add-on's roles, which are looked for in the rendering.
	accounts string
}

func (r *release) likeness(values string) likeness {
	like, c := likeness{nameless: r.input}, r.cluster.Helm.Cluster
	bucket := names.Account{ID: c.Account, Region: c.Region}.BackupBucket(c.Prefix)
	own := []string{c.Name, c.Prefix, bucket, names.InterruptionQueue(c.Prefix)}
	slices.SortFunc(own, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	for _, name := range slices.Compact(own) {
		values = strings.ReplaceAll(values, name, chartdir.AnyCluster)
	}
	like.nameless.Values = values
	like.oddName = len(validation.IsDNS1123Label(c.Name)) > 0
	for _, role := range r.Roles {
		like.accounts += strings.Join(role.ServiceAccounts, ",") + ";"
	}
	tree.EachString(r.values, func(value string) {
		if len(value) > validation.LabelValueMaxLength {
			like.overlong++
		}
	})
	return like
}
