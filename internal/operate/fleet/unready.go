package fleet

import (
	"context"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

// firstUnready names the first of the objects that its controller calls not ready, with the messages of all its false
// conditions, since that of Ready may only list the others. A controller's pods are ready even if it can use none of them.
func (l *look) firstUnready(ctx context.Context, objects []object) (reason string, err error) {
	for _, o := range objects {
		if !strings.Contains(o.apiVersion, ".") { // It is no custom resource.
			continue
		}
		var live map[string]any // A CRD may give its conditions any shape.
		if err := l.get(ctx, o, &live); kube.IgnoreNotFound(err) != nil {
			return "", err
		}
		var unready bool
		var messages []string
		for _, c := range tree.Get[[]any](live, "status", "conditions") {
			if tree.Get[string](c, "status") == "False" {
				unready = unready || tree.Get[string](c, "type") == "Ready"
				messages = append(messages, strings.Join(strings.Fields(tree.Get[string](c, "message")), " "))
			}
		}
		if unready {
			return strings.TrimSuffix(o.String()+" is not ready: "+reasons(slices.Compact(messages)...), ": "), nil
		}
	}
	return "", nil
}
