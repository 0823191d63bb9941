package add

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/internal/offline/chartcheck"
	"github.com/keelson-platform/keelson/internal/stackfile"
	"github.com/keelson-platform/keelson/stacks"
)

// draft is a stack file with new entries, which is not saved yet.
type draft struct {
	Project
	before   *stacks.Stack
	original []byte
	// cluster is empty if the entries are for all.
	cluster string
	entries []*Entry

	// content and stack are the outcome of the last load.
	content []byte
	stack   *stacks.Stack
}

// clusters returns those that the entries are for.
func (d *draft) clusters(of *stacks.Stack) []*stacks.Cluster {
	return slices.DeleteFunc(slices.Clone(of.Clusters), func(c *stacks.Cluster) bool { return d.cluster != "" && c.FileKey != d.cluster })
}

// installed returns an add-on of the draft, once for each of those clusters that has it.
func (d *draft) installed(name string) (found []*addon.Resolved) {
	for _, c := range d.clusters(d.stack) {
		found = append(found, slices.DeleteFunc(c.Addons(), func(r *addon.Resolved) bool { return r.Addon.Name != name })...)
	}
	return found
}

// checkPlace refuses an unknown cluster, and an add-on that is there already.
func (d *draft) checkPlace() error {
	var keys []string
	for _, c := range d.before.Clusters {
		keys = append(keys, c.FileKey)
	}
	if d.cluster != "" && !slices.Contains(keys, d.cluster) {
		return fmt.Errorf("%s has no cluster %q: %s", d.before.Name, d.cluster, stackfile.Choose(d.cluster, keys))
	}
	name := d.entries[0].Name
	for _, c := range d.clusters(d.before) {
		if slices.ContainsFunc(c.Addons(), func(r *addon.Resolved) bool { return r.Addon.Name == name }) {
			at := stackfile.AddonAt(d.before, c.FileKey, name).Place()
			return fmt.Errorf("%s:%d: cluster %s has %s already: configure it in the file, or give a second chart another --name", at.File, at.Line, c.FileKey, name)
		}
	}
	return nil
}

// load writes the entries into the original text, and loads the outcome.
func (d *draft) load() (err error) {
	section := []string{"addons"}
	if d.cluster != "" {
		section = []string{"clusters", d.cluster, "addons"}
	}
	d.content = d.original
	for _, e := range slices.Backward(d.entries) {
		if d.content, err = stackfile.Insert(d.content, slices.Concat(section, []string{e.Name}), e); err != nil {
			if e != d.entries[0] {
				err = fmt.Errorf("%s needs %s, but %w", d.entries[0].Name, e.Name, err)
			}
			return fmt.Errorf("%s: %w", stackfile.Name(d.before.Name), err)
		}
	}
	program, o := d.Program, d.Options
	o.Drafts = map[string][]byte{d.before.Name: d.content}
	options.Attach(&program, o)
	d.stack, err = program.Load(d.Dir, d.before.Name)
	return err
}

// finish adds what the entries need from the catalogue, and checks the outcome. It returns the warnings that are new.
func (d *draft) finish(ctx context.Context) ([]stacks.Problem, error) {
	for {
		if err := d.load(); err != nil {
			return nil, err
		}
		name := d.missing()
		if name == "" {
			break
		}
		d.entries = append(d.entries, &Entry{Name: name})
	}
	rendered, err := chartcheck.Check(ctx, d.stack, d.Program.Addons, d.Options.Charts, d.Options.RenderCache, d.names()...)
	if err != nil {
		return nil, err
	}
	problems := slices.Concat(d.stack.Problems(), rendered.Problems)
	if err := d.refusal(errorsIn(problems)); err != nil {
		return nil, err
	}
	if name := d.entries[0].Name; len(d.installed(name)) == 0 {
		return nil, fmt.Errorf("no cluster would get %s: another entry has enabled: false, or Auto Mode takes its place", name)
	}
	return slices.DeleteFunc(problems, func(p stacks.Problem) bool {
		return slices.ContainsFunc(d.before.Problems(), func(old stacks.Problem) bool { return old.Key == p.Key && old.Message == p.Message })
	}), nil
}

func (d *draft) names() (names []string) {
	for _, e := range d.entries {
		names = append(names, e.Name)
	}
	return names
}

// missing returns an add-on of the catalogue that a new one needs and its cluster lacks, or "".
func (d *draft) missing() string {
	for _, c := range d.clusters(d.stack) {
		present := chartcheck.Installed(c)
		for _, r := range c.Addons() {
			if !slices.Contains(d.names(), r.Addon.Name) {
				continue
			}
			for _, meets := range needsOf(r) {
				i := slices.IndexFunc(d.Program.Addons, meets)
				if i >= 0 && !slices.ContainsFunc(present, meets) && !slices.Contains(d.names(), d.Program.Addons[i].Name) {
					return d.Program.Addons[i].Name
				}
			}
		}
	}
	return ""
}

// needsOf returns, for each need of an add-on, the test of whether another meets it.
func needsOf(r *addon.Resolved) (needs []func(*addon.Addon) bool) {
	for _, needed := range slices.Concat(r.NeedsReady, r.ObjectsNeedReady) {
		needs = append(needs, func(a *addon.Addon) bool { return needed != nil && a.Name == needed.Name })
	}
	kinds := slices.Clone(r.NeedsKinds)
	for _, object := range r.Objects {
		kinds = append(kinds, addon.KindOf(object))
	}
	for _, kind := range kinds {
		needs = append(needs, func(a *addon.Addon) bool {
			return slices.ContainsFunc(a.Provides, func(k addon.Kind) bool { return k.String() == kind.String() })
		})
	}
	return needs
}

func errorsIn(problems []stacks.Problem) []stacks.Problem {
	return slices.DeleteFunc(slices.Clone(problems), func(p stacks.Problem) bool { return p.Warning })
}

// refusal is nil without problems. It leaves out the draft's lines, since that is never written.
func (d *draft) refusal(problems []stacks.Problem) error {
	if len(problems) == 0 {
		return nil
	}
	lines := []string{"nothing is changed, since the stack would have these problems:"}
	for _, p := range problems {
		if p.Warning = false; p.File == stackfile.Name(d.before.Name) {
			p.Line = 0
		}
		lines = append(lines, p.String())
	}
	if slices.ContainsFunc(problems, func(p stacks.Problem) bool { return strings.Contains(p.Key, ".values") }) {
		lines = append(lines, "Give the chart its values with --set KEY=VALUE or --values FILE.")
	}
	return errors.New(strings.Join(lines, "\n"))
}
