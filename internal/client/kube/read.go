package kube

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/pager"
)

// Meta is an object's metadata.
type Meta = metav1.ObjectMeta

func (c *Client) at(r Ref) dynamic.ResourceInterface {
	return c.objects.Resource(r.resource).Namespace(r.Namespace)
}

func (r Ref) selection() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: r.labels, FieldSelector: r.fields}
}

// request bounds one call, and names it in its error.
func request(ctx context.Context, verb string, r Ref, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := call(ctx); err != nil {
		return fmt.Errorf("%s %s: %w", verb, r, err)
	}
	return nil
}

// convert goes through encoding/json, which matches fields without tags by their names. A nil out takes nothing.
func convert(in, out any) error {
	if out == nil {
		return nil
	}
	encoded, err := json.Marshal(in)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, out)
}

// Get decodes one object into out, unless that is nil.
func (c *Client) Get(ctx context.Context, r Ref, out any) error {
	return request(ctx, "get", r, func(ctx context.Context) error {
		found, err := c.at(r).Get(ctx, r.Name, metav1.GetOptions{}, r.subresource...)
		if err != nil {
			return err
		}
		return convert(found.Object, out)
	})
}

// List decodes every object of a collection, page by page.
func List[T any](ctx context.Context, c *Client, r Ref) ([]T, error) {
	return listPages(ctx, r, c.at(r).List, func(item runtime.Object) (decoded T, err error) {
		err = convert(item, &decoded)
		return decoded, err
	})
}

// ListMeta returns the metadata of every object of a collection. The server sends nothing else, so no Secret's data.
func (c *Client) ListMeta(ctx context.Context, r Ref) ([]Meta, error) {
	return listPages(ctx, r, c.metadata.Resource(r.resource).Namespace(r.Namespace).List, func(item runtime.Object) (Meta, error) {
		return item.(*metav1.PartialObjectMetadata).ObjectMeta, nil
	})
}

func listPages[T any, Page runtime.Object](
	ctx context.Context, r Ref, list func(context.Context, metav1.ListOptions) (Page, error), decode func(runtime.Object) (T, error),
) ([]T, error) {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (page runtime.Object, err error) {
		err = request(ctx, "list", r, func(ctx context.Context) error {
			page, err = list(ctx, options)
			return err
		})
		return page, err
	})
	// Unlike EachListItem, List starts over if the server has forgotten where the next page begins.
	whole, _, err := pages.List(ctx, r.selection())
	if err != nil {
		return nil, err
	}
	var all []T
	err = meta.EachListItem(whole, func(item runtime.Object) error {
		decoded, err := decode(item)
		if err != nil {
			return fmt.Errorf("decode %s: %w", r, err)
		}
		all = append(all, decoded)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
