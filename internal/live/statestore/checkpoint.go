package statestore

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

var extensions = []string{".json", ".json.gz", ".json.zst"}

// Checkpoint is one version of a stack's state.
type Checkpoint struct {
	// Version is the bucket's id for it.
	Version string
	Written time.Time
	// Damage says why it cannot be used. The fields below are then empty.
	Damage string

	Resources []Resource
	// Pending holds the operations that had begun and not ended.
	Pending []Operation
	// SecretsProvider is a key's URL, "passphrase", or empty.
	SecretsProvider string

	key, etag string
	content   []byte
}

// Resource is what this package needs to know of one.
type Resource struct {
	URN, Parent                resource.URN
	Type, ID, Provider         string
	Dependencies               []resource.URN
	Delete, PendingReplacement bool
	Outputs                    json.RawMessage
}

// Operation is a step that is under way, or was when its update was killed.
type Operation struct {
	// Op is creating, updating, deleting, reading or importing.
	Op  string       `json:"op"`
	URN resource.URN `json:"urn"`
}

func (o Operation) String() string { return o.Op + " " + Describe(o.URN) }

// Creates reports whether it is a creation. Those stay pending until they are cleared, and the rest until the next update.
func (o Operation) Creates() bool { return o.Op == creating }

// Describe names a resource by its type and name.
func Describe(urn resource.URN) string { return string(urn.Type()) + " " + urn.Name() }

// Has reports whether a resource is in the checkpoint.
func (c *Checkpoint) Has(urn resource.URN) bool {
	return slices.ContainsFunc(c.Resources, func(r Resource) bool { return r.URN == urn })
}

// Holds reports whether another checkpoint's resource is in this one, under whatever name.
func (c *Checkpoint) Holds(other Resource) bool {
	return slices.ContainsFunc(c.Resources, func(r Resource) bool { return r.Type == other.Type && r.ID == other.ID })
}

// present finds the file that Pulumi would read. It has no key if the stack has no checkpoint.
func (s *Store) present(ctx context.Context) (newest types.Object, err error) {
	base := s.path("stacks")
	objects, err := s.list(ctx, base+".json")
	for _, object := range objects {
		if slices.Contains(extensions, strings.TrimPrefix(*object.Key, base)) && !aws.ToTime(object.LastModified).Before(aws.ToTime(newest.LastModified)) {
			newest = object
		}
	}
	return newest, err
}

// Current reads the present checkpoint, or returns nil if there is none.
func (s *Store) Current(ctx context.Context) (*Checkpoint, error) {
	object, err := s.present(ctx)
	if err != nil || object.Key == nil {
		return nil, err
	}
	return s.read(ctx, *object.Key, "")
}

func (s *Store) read(ctx context.Context, key, version string) (*Checkpoint, error) {
	content, about, err := s.get(ctx, key, version)
	if err != nil {
		return nil, err
	}
	c := parse(content, s.Stack)
	c.Version, c.Written = aws.ToString(about.VersionId), aws.ToTime(about.LastModified)
	c.key, c.etag, c.content = key, aws.ToString(about.ETag), content
	return c, nil
}

func parse(content []byte, stack string) *Checkpoint {
	var file struct {
		Version    int
		Checkpoint *struct {
			Latest struct {
				Secrets struct {
					Type  string
					State struct{ URL string }
				} `json:"secrets_providers"`
				Resources []Resource
				Pending   []struct {
					Type     string
					Resource Resource
				} `json:"pending_operations"`
			}
		}
	}
	if err := codecOf(content).Unmarshal(content, &file); err != nil {
		return &Checkpoint{Damage: fmt.Sprintf("its %d bytes cannot be decoded: %v", len(content), err)}
	}
	if file.Version == 0 || file.Checkpoint == nil {
		return &Checkpoint{Damage: "it is not a checkpoint of Pulumi's"}
	}
	latest := file.Checkpoint.Latest
	if flaw := firstFlaw(latest.Resources, stack); flaw != "" {
		return &Checkpoint{Damage: flaw}
	}
	c := &Checkpoint{Resources: latest.Resources, SecretsProvider: latest.Secrets.Type}
	if url := latest.Secrets.State.URL; url != "" {
		c.SecretsProvider = url
	}
	for _, operation := range latest.Pending {
		if !operation.Resource.URN.IsValid() {
			return &Checkpoint{Damage: "a pending operation names no resource"}
		}
		c.Pending = append(c.Pending, Operation{operation.Type, operation.Resource.URN})
	}
	return c
}

// firstFlaw wants each resource to be the stack's, to be listed once, and to come after what it needs.
func firstFlaw(resources []Resource, stack string) string {
	seen := map[resource.URN]bool{}
	live := map[resource.URN]bool{}
	providers := map[string]bool{"": true}
	for i, r := range resources {
		switch {
		case !r.URN.IsValid() || r.Type == "":
			return fmt.Sprintf("resource %d has no URN or no type", i+1)
		case string(r.URN.Stack()) != stack:
			return fmt.Sprintf("it holds resources of the stack %s", r.URN.Stack())
		case live[r.URN] && !r.Delete:
			return Describe(r.URN) + " is in it twice"
		case !providers[r.Provider] && !r.PendingReplacement:
			return Describe(r.URN) + " lacks its provider"
		}
		for _, needed := range append([]resource.URN{r.Parent}, r.Dependencies...) {
			if needed != "" && !seen[needed] {
				return fmt.Sprintf("%s needs %s, which does not come before it", Describe(r.URN), needed)
			}
		}
		seen[r.URN], live[r.URN] = true, live[r.URN] || !r.Delete
		providers[string(r.URN)+"::"+r.ID] = true
	}
	return ""
}
