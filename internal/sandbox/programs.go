package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/keelson-platform/keelson/internal/sandbox/acme"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
)

// Program is a local program that runs in place of an image, in one cluster.
type Program struct {
	Cluster cloud.ClusterID
	// Image is spelled as the pods spell it.
	Image string
	// Path is that of a statically linked program.
	Path string
	// Owns names what the sandbox no longer simulates in that cluster: see kubelet.Owned.
	Owns []string
}

// Run turns real controllers on, and adds programs to those that run until Down. The clusters need not exist yet.
func (s *Sandbox) Run(ctx context.Context, programs []Program) error {
	_, err := call[struct{}](ctx, s.state, runCall, programs)
	return err
}

func (d *daemon) run(ctx context.Context, programs []Program) (struct{}, error) {
	if i := slices.IndexFunc(programs, func(p Program) bool { return p.Image == acme.Image }); i >= 0 {
		if err := d.acme.Start(ctx, d.state.group(), programs[i].Path, d.state.run("pebble"), d.serveDNS); err != nil {
			return struct{}{}, fmt.Errorf("starting Pebble: %w", err)
		}
	}
	d.programs.add(programs)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.controllers = true
	for _, c := range d.planes {
		c.node.wake()
	}
	return struct{}{}, nil
}

// registry holds the programs of each cluster by image. A cluster's map is replaced, and never changed.
type registry struct {
	mu       sync.Mutex
	programs map[cloud.ClusterID]map[string]Program
}

func (r *registry) add(programs []Program) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.programs == nil {
		r.programs = map[cloud.ClusterID]map[string]Program{}
	}
	for _, program := range programs {
		byImage := map[string]Program{}
		maps.Copy(byImage, r.programs[program.Cluster])
		byImage[program.Image], r.programs[program.Cluster] = program, byImage
	}
}

func (r *registry) of(id cloud.ClusterID) map[string]Program {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.programs[id]
}
