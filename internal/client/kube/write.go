package kube

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// unstructure keeps numbers as they are written, which a float64 would not do for large ones.
func unstructure(object any) (*unstructured.Unstructured, error) {
	encoded, err := json.Marshal(object)
	if err != nil {
		return nil, err
	}
	var u unstructured.Unstructured
	return &u, utiljson.Unmarshal(encoded, &u.Object)
}

// Create adds an object to a collection, or posts it to a subresource. It decodes the answer into out, unless that is nil.
func (c *Client) Create(ctx context.Context, r Ref, object, out any) error {
	return request(ctx, "create", r, func(ctx context.Context) error {
		u, err := unstructure(object)
		if err != nil {
			return err
		}
		if r.Name != "" {
			u.SetName(r.Name)
		}
		created, err := c.at(r).Create(ctx, u, metav1.CreateOptions{FieldManager: c.manager, DryRun: c.dryRun}, r.subresource...)
		if err != nil {
			return err
		}
		return convert(created.Object, out)
	})
}

// Replace writes an object over the one that is there. If its resourceVersion is outdated, the error satisfies IsConflict.
func (c *Client) Replace(ctx context.Context, r Ref, object any) error {
	return request(ctx, "replace", r, func(ctx context.Context) error {
		u, err := unstructure(object)
		if err == nil {
			_, err = c.at(r).Update(ctx, u, metav1.UpdateOptions{FieldManager: c.manager, DryRun: c.dryRun}, r.subresource...)
		}
		return err
	})
}

// Apply applies an object server-side. It takes over fields that other managers hold, and fails on a field that the
// server's schema lacks.
func (c *Client) Apply(ctx context.Context, r Ref, manager string, object any) error {
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true), FieldValidation: metav1.FieldValidationStrict}
	return c.patch(ctx, "apply", r, types.ApplyPatchType, object, options)
}

// MergePatch sends a JSON merge patch: null removes a key, and a list is replaced whole.
func (c *Client) MergePatch(ctx context.Context, r Ref, patch any) error {
	return c.patch(ctx, "patch", r, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: c.manager})
}

func (c *Client) patch(ctx context.Context, verb string, r Ref, kind types.PatchType, patch any, options metav1.PatchOptions) error {
	options.DryRun = c.dryRun
	return request(ctx, verb, r, func(ctx context.Context) error {
		encoded, err := json.Marshal(patch)
		if err == nil {
			_, err = c.at(r).Patch(ctx, r.Name, kind, encoded, options, r.subresource...)
		}
		return err
	})
}

// Delete asks for the deletion of one object, without waiting for its finalizers.
func (c *Client) Delete(ctx context.Context, r Ref) error {
	return request(ctx, "delete", r, func(ctx context.Context) error {
		return c.at(r).Delete(ctx, r.Name, metav1.DeleteOptions{DryRun: c.dryRun})
	})
}

// DeleteAtOnce deletes an object without a grace period. The UID spares a later object of the same name.
func (c *Client) DeleteAtOnce(ctx context.Context, r Ref, uid string) error {
	options := metav1.DeleteOptions{DryRun: c.dryRun, GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(uid)}
	return request(ctx, "delete", r, func(ctx context.Context) error { return c.at(r).Delete(ctx, r.Name, options) })
}

// DeleteAll asks for the deletion of every object of a collection.
func (c *Client) DeleteAll(ctx context.Context, r Ref) error {
	return request(ctx, "delete", r, func(ctx context.Context) error {
		return c.at(r).DeleteCollection(ctx, metav1.DeleteOptions{DryRun: c.dryRun}, r.selection())
	})
}
