package dryrun

import (
	"reflect"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// stopCallbacks ends the server that the SDK starts for a program's hooks and transforms. The SDK has no function for
// that, and through those the server would keep all of the run in memory. With an SDK that names its fields otherwise,
// this does nothing, and a test fails.
func stopCallbacks(ctx *pulumi.Context) {
	lock := hidden[sync.Mutex](ctx, "state", "callbacksLock")
	if lock == nil {
		return
	}
	lock.Lock()
	defer lock.Unlock()
	stop, ended := hidden[chan bool](ctx, "state", "callbacks", "stop"), hidden[<-chan error](ctx, "state", "callbacks", "handle", "Done")
	if stop == nil || ended == nil {
		return
	}
	select {
	case <-*stop: // A later SDK may stop it by itself.
	default:
		close(*stop)
		go func() { <-*ended }() // Nobody has called the server, so its error does not matter.
	}
}

// hidden points at an unexported field. It returns nil if the path leads to none of this type.
func hidden[T any](pointer any, path ...string) *T {
	v := reflect.ValueOf(pointer)
	for _, name := range path {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return nil
		}
		v = v.FieldByName(name)
	}
	if !v.IsValid() || v.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(v.Addr().UnsafePointer())
}
