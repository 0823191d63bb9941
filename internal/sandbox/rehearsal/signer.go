package rehearsal

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
	"github.com/keelson-platform/keelson/internal/live/session"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// AWSCommand writes a script that runs the AWS CLI on a site, and returns its path. A kubeconfig that names it works in
// any shell, holds no credentials, and never uses the shell's own.
func (t Target) AWSCommand(site session.Site) (string, error) {
	script := "#!/bin/sh\nexec env -i"
	for _, name := range slices.Sorted(maps.Keys(site.Set)) {
		script += " " + toolchain.ShellQuote(name+"="+site.Set[name])
	}
	// Each principal has a script of its own, so that one kubeconfig does not change who another signs in as.
	path := filepath.Join(site.WorkDir, fmt.Sprintf("aws-%.4x", sha256.Sum256([]byte(t.Principal))))
	if err := atomicfile.Write(path, strings.NewReader(script+` aws "$@"`+"\n"), 0o700); err != nil {
		return "", fmt.Errorf("write the sandbox's script for the AWS CLI: %w", err)
	}
	return path, nil
}
