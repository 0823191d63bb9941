// Package runcache lets the components of one run of a program share what they look up.
package runcache

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type contextKey struct{}

// With returns a context with an empty cache.
func With(ctx *pulumi.Context) *pulumi.Context { return ctx.WithValue(contextKey{}, &sync.Map{}) }

// Get looks a key up once, or each time if the context has no cache. Each kind of lookup needs a key type of its own.
func Get[K comparable, V any](ctx *pulumi.Context, key K, lookUp func() V) V {
	cache, ok := ctx.Value(contextKey{}).(*sync.Map)
	if !ok {
		return lookUp()
	}
	once, _ := cache.LoadOrStore(key, sync.OnceValue(lookUp))
	return once.(func() V)()
}
