// Package toolchain installs the programs that the sandbox runs, at pinned versions, into the user's cache.
//
// The servers come from conda-forge and the EKS plugin from npm. The Pulumi CLI and the AWS and Kubernetes plugins are
// built from the Go module in _tools, unless the user has them. Each part has a folder named after a hash of its recipe.
package toolchain

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// CacheDir returns Keelson's cache folder: KEELSON_CACHE_DIR, or else keelson in the user's cache.
func CacheDir() (string, error) {
	if dir := os.Getenv("KEELSON_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (%w): set KEELSON_CACHE_DIR", err)
	}
	return filepath.Join(dir, "keelson"), nil
}

// Tools says where the installed programs are.
type Tools struct {
	paths        map[string]string
	dirs         []string
	plugins      map[plugin]string // the script that starts each
	languageHost bool
}

// Path returns the absolute path of etcd, kube-apiserver, kube-controller-manager, kubectl, helm, argocd, redis-server,
// moto_server, aws, git, node or pulumi. It returns "" for any other name, and for pulumi after EnsureServers.
func (t Tools) Path(name string) string { return t.paths[name] }

// Dirs returns the folders to put first on PATH for Pulumi and its plugins. They hold only pulumi, aws and kubectl.
func (t Tools) Dirs() []string { return t.dirs }

// HasLanguageHost reports whether the user has installed Pulumi's own Go language host.
func (t Tools) HasLanguageHost() bool { return t.languageHost }

// EnsureServers installs only the programs that come from conda-forge: all but Pulumi and its plugins.
func EnsureServers(ctx context.Context, progress io.Writer) (Tools, error) {
	s, err := openStore()
	if err != nil {
		return Tools{}, err
	}
	servers := serversPart()
	if err := s.ensure(ctx, progress, []job{serversJob(s, servers)}); err != nil {
		return Tools{}, err
	}
	return Tools{paths: serverPaths(s.dir(servers))}, nil
}

// Ensure installs whatever is missing of the sandbox's tools, and reports on progress while it does.
// With everything in place it writes nothing and uses no network.
func Ensure(ctx context.Context, progress io.Writer) (Tools, error) {
	s, err := openStore()
	if err != nil {
		return Tools{}, err
	}
	p, err := newPlan(s, findInstalled(ctx))
	if err != nil {
		return Tools{}, err
	}
	if err := s.ensure(ctx, progress, p.lanes...); err != nil {
		return Tools{}, err
	}
	if err := s.ensure(ctx, progress, p.last); err != nil {
		return Tools{}, err
	}
	return p.tools, nil
}
