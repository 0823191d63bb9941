// Package images turns image tags into digests, from registries or from the lock file.
package images

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/base/formats"
	"github.com/keelson-platform/keelson/internal/base/imageref"
)

const (
	parallel = 8
	attempts = 3
)

// Resolve returns each reference's digest, by its String(): that of the multi-architecture index, if the tag names
// one. The error names every image that failed, and comes with no digests.
//
// With loopbackOnly no credentials are read, and a registry that is not on loopback is never contacted. Its images get
// made-up digests, and standIns lists them, sorted.
func Resolve(ctx context.Context, refs []imageref.Ref, loopbackOnly bool) (digests map[string]string, standIns []string, err error) {
	return newResolver(remote.DefaultTransport, loopbackOnly).resolve(ctx, refs)
}

// A resolver serves one call of Resolve, so nothing that it remembers can go stale.
type resolver struct {
	guard   guard
	timeout time.Duration // For one lookup with its retries, and for one search for credentials.
	pause   time.Duration // Before the first retry.

	ecrLogins sync.Map // ecrEndpoint to func() (authn.Authenticator, error).
	silent    sync.Map // The hosts that timed out: their other images fail at once.
}

func newResolver(transport http.RoundTripper, loopbackOnly bool) *resolver {
	return &resolver{guard: guard{transport, loopbackOnly}, timeout: 30 * time.Second, pause: 500 * time.Millisecond}
}

func (r *resolver) resolve(ctx context.Context, refs []imageref.Ref) (map[string]string, []string, error) {
	digests, tags := map[string]string{}, map[string]name.Tag{}
	var standIns []string
	for _, ref := range refs {
		image := ref.String()
		if _, err := imageref.Parse(image); err != nil {
			return nil, nil, err
		}
		repository, err := name.NewRepository(ref.Repository)
		switch {
		case err != nil:
			return nil, nil, err
		case ref.Digest != "":
			digests[image] = ref.Digest
		case r.guard.loopbackOnly && !formats.IsLoopback(repository.RegistryStr()):
			digests[image], standIns = standIn(image), append(standIns, image)
		default:
			tags[image] = repository.Tag(ref.Tag)
		}
	}

	images := slices.Sorted(maps.Keys(tags))
	found, problems := make([]string, len(images)), make([]error, len(images))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, image := range images {
		group.Go(func() (err error) {
			if found[i], err = r.digest(ctx, tags[image]); err != nil {
				problems[i] = fmt.Errorf("image %s: %w", image, err)
			}
			return err
		})
	}
	if group.Wait() != nil {
		if ctx.Err() != nil {
			return nil, nil, fmt.Errorf("looking up image digests: %w", ctx.Err())
		}
		return nil, nil, errors.Join(problems...)
	}
	for i, image := range images {
		digests[image] = found[i]
	}
	slices.Sort(standIns)
	return digests, slices.Compact(standIns), nil
}

// digest tries each source of credentials until one is not refused, and otherwise reports what befell the first.
func (r *resolver) digest(ctx context.Context, tag name.Tag) (string, error) {
	host := tag.RegistryStr()
	if _, silent := r.silent.Load(host); silent {
		return "", explain(context.DeadlineExceeded, tag, "")
	}
	var first error
	for _, source := range r.logins(tag.Repository) {
		auth, err := source.find(ctx)
		if err == nil && first != nil && auth == authn.Anonymous {
			continue
		}
		if err == nil {
			var digest string
			if digest, err = r.ask(ctx, tag, auth); err == nil {
				return digest, nil
			}
			if timedOut(err) {
				r.silent.Store(host, true)
			}
			final := !refused(err)
			if err = explain(err, tag, source.fix); final {
				return "", err
			}
		}
		if first == nil {
			first = err
		}
	}
	return "", first
}

// ask names no platform, so the registry answers with whatever the tag names, index or not.
func (r *resolver) ask(ctx context.Context, tag name.Tag, auth authn.Authenticator) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	options := []remote.Option{
		remote.WithContext(ctx), remote.WithAuth(auth), remote.WithTransport(r.guard), remote.WithUserAgent("keelson"),
		remote.WithRetryBackoff(remote.Backoff{Duration: r.pause, Factor: 3, Jitter: 0.1, Steps: attempts}),
	}
	// HEAD comes first, because Docker Hub counts a GET as a pull.
	head, err := remote.Head(tag, options...)
	switch code := status(err); {
	case err == nil:
		return head.Digest.String(), nil
	case networkCause(err) != nil, timedOut(err), code != 0 && code != http.StatusMethodNotAllowed && code != http.StatusNotImplemented:
		return "", err
	}
	// Some registries do not serve HEAD, or leave the digest out of it.
	manifest, err := remote.Get(tag, options...)
	if err != nil {
		return "", err
	}
	return manifest.Digest.String(), nil
}
