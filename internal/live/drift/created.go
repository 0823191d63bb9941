package drift

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// Created looks for the object that Pulumi was creating from some inputs when it was cut off. It returns the object's id
// and Pulumi's field manager, or nothing if there is no such object. It fails unless the object is demonstrably that
// one: an apply of Pulumi's has brought it into being, and it has every value of the inputs.
func Created(ctx context.Context, kubeconfig string, inputs map[string]any) (id, manager string, err error) {
	t := target{cluster: &cluster{}, expected: inputs, reapplied: true}
	if err := t.connect(ctx, kubeconfig); err != nil {
		return "", "", fmt.Errorf("its cluster is unreachable: %w", err)
	}
	o, err := t.observe(ctx)
	if err != nil || o.live == nil {
		return "", "", err
	}
	if manager = creatingManager(o.live); manager == "" {
		return "", "", errors.New("an object of its name exists, and is not as Pulumi would have left it")
	}
	if i := slices.IndexFunc(o.differences, func(d difference) bool { return d.Expected != nil }); i >= 0 {
		return "", "", fmt.Errorf("an object of its name exists, and has another %s", o.differences[i].Path)
	}
	return path.Join(o.ref.Namespace, o.ref.Name), manager, nil
}

// creatingManager returns Pulumi's field manager, if that has applied an object no later than it was created. The API
// server notes the time of a write before that of the creation, and both as text that sorts.
func creatingManager(live object) string {
	created := tree.Get[string](live, "metadata", "creationTimestamp")
	for _, entry := range tree.Get[[]any](live, "metadata", "managedFields") {
		manager := tree.Get[string](entry, "manager")
		if strings.HasPrefix(manager, "pulumi-kubernetes") && tree.Get[string](entry, "operation") == "Apply" && tree.Get[string](entry, "time") <= created {
			return manager
		}
	}
	return ""
}
