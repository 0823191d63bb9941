package stacks

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/chartrepo"
	"github.com/keelson-platform/keelson/internal/client/images"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/declare/registrylogin"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// withRegistryLogins points Helm at the stack's own logins, if it needs any.
func (s *Stack) withRegistryLogins(ctx *pulumi.Context) *pulumi.Context {
	if len(s.registryLogins()) == 0 {
		return ctx
	}
	return registrylogin.With(ctx, registrylogin.Path(s.Name))
}

// declareLoggedIn is declare, with Helm logged in to its registries until the last release is through.
func (d *deployment) declareLoggedIn() error {
	path := registrylogin.From(d.ctx)
	if path == "" {
		return d.declare()
	}
	logins := map[string]authn.Basic{}
	for _, name := range d.registryLogins() {
		login, err := d.openLogin(d.logins[name])
		if err != nil {
			return fmt.Errorf("log in to %s: %w", d.loginAt(name).Key(), err)
		}
		logins[chartrepo.Host(d.logins[name].URL)] = login
	}
	file := filepath.Join(cmp.Or(d.options.WorkDir, d.dir), path)
	defer d.afterReleases(func() {
		if err := registrylogin.Remove(file); err != nil {
			_ = d.ctx.Log.Warn("Helm's registry logins are left behind: "+err.Error(), nil) // There is nowhere else to report it.
		}
	})
	if err := registrylogin.Write(file, logins); err != nil {
		return err
	}
	return d.declare()
}

// openLogin returns a login in the clear. For ECR it is the caller's own.
func (d *deployment) openLogin(login chartrepo.Login) (authn.Basic, error) {
	if chartrepo.IsECR(login.URL) {
		return images.ECRLogin(d.ctx.Context(), chartrepo.Host(login.URL))
	}
	username, usernameErr := pending.Await(d.ctx.Context(), d.late.Text(login.Username))
	password, passwordErr := pending.Await(d.ctx.Context(), d.late.Text(login.Password))
	return authn.Basic{Username: username, Password: password}, errors.Join(usernameErr, passwordErr)
}

// afterReleases calls a function once each release that has been declared is deployed, or has failed. The program does
// not end before that, since Pulumi waits for every output of its context.
func (d *deployment) afterReleases(do func()) {
	_, resolve, _ := d.ctx.NewOutput()
	go func() {
		defer resolve(nil)
		for _, resources := range d.installed {
			for _, r := range resources {
				_, _ = internals.UnsafeAwaitOutput(d.ctx.Context(), r.URN()) // The engine reports a failure itself.
			}
		}
		do()
	}()
}

// declareArgoLogins gives Argo CD the logins for the add-ons that it delivers, and returns what those must wait for.
func (d *deployment) declareArgoLogins(fleet gitops.Fleet) ([]pulumi.Resource, error) {
	var repos []string
	for _, set := range fleet.Clusters {
		for _, r := range set.Addons {
			repos = append(repos, r.Chart.Repo)
		}
	}
	var ready []pulumi.Resource
	for _, repo := range sortedSet(repos) {
		switch name, login := d.logins.For(repo); {
		case name == "":
		case !chartrepo.IsECR(repo):
			o := fleet.RepositorySecret(repo, login)
			secret, err := d.hub.Apply(d.ctx, addon.ObjectID(o), d.late.Fill(o))
			if err != nil {
				return nil, fmt.Errorf("declare Argo CD's login for %s: %w", repo, err)
			}
			ready = append(ready, secret)
		case !d.Spec.Hub.Joins(): // The token is among Argo CD's objects.
			ready = append(ready, d.hubFirst...)
		}
	}
	return ready, nil
}
