package drift

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/keelson-platform/keelson/internal/base/tree"
)

// Created looks for the object that Pulumi was creating from some inputs when it was cut off. It returns the object's id
// in Pulumi, or "" if there is no such object. It fails unless the object is demonstrably that one: Pulumi has created
// it, not before a time, and it has every value of the inputs.
func Created(ctx context.Context, kubeconfig string, inputs map[string]any, since time.Time) (id string, err error) {
	t := target{cluster: &cluster{}, expected: inputs, reapplied: true}
	if err := t.connect(ctx, kubeconfig); err != nil {
		return "", fmt.Errorf("its cluster is unreachable: %w", err)
	}
	o, err := t.observe(ctx)
	if err != nil || o.live == nil {
		return "", err
	}
	if !createdByPulumi(o.live, since) {
		return "", errors.New("an object of its name exists, and is not as this stack would have left it")
	}
	if i := slices.IndexFunc(o.differences, func(d difference) bool { return d.Expected != nil }); i >= 0 {
		return "", fmt.Errorf("an object of its name exists, and has another %s", o.differences[i].Path)
	}
	return path.Join(o.ref.Namespace, o.ref.Name), nil
}

// createdByPulumi looks for the field manager under which the provider creates an object, and which its first update
// replaces. The API server notes the time of that write just before the time of the creation.
func createdByPulumi(live object, since time.Time) bool {
	at := func(node any, field ...string) time.Time {
		parsed, _ := time.Parse(time.RFC3339, tree.Get[string](node, field...)) // The API server has written it.
		return parsed
	}
	created := at(live, "metadata", "creationTimestamp")
	return !created.Before(since.Truncate(time.Second)) && slices.ContainsFunc(tree.Get[[]any](live, "metadata", "managedFields"), func(entry any) bool {
		return tree.Get[string](entry, "manager") == "pulumi-kubernetes" && tree.Get[string](entry, "operation") == "Update" && !at(entry, "time").After(created)
	})
}
