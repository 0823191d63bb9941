package chartdir

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// pullWithHelm downloads from a private repository with the credentials that the user gave to helm.
func pullWithHelm(ctx context.Context, repo *url.URL, ref Ref, denied error) ([]byte, error) {
	login := "helm repo add NAME " + repo.String() + " --username USER"
	if repo.Scheme == "oci" {
		login = "helm registry login " + repo.Host
	}
	if _, err := exec.LookPath("helm"); err != nil {
		return nil, fmt.Errorf("%w: check the address; if the repository is private, install helm and run `%s`", denied, login)
	}
	archive, err := helmPull(ctx, repo, ref)
	if err != nil {
		return nil, fmt.Errorf("%w, and %w: check the address; if the repository is private, run `%s`", denied, err, login)
	}
	return archive, nil
}

func helmPull(ctx context.Context, repo *url.URL, ref Ref) ([]byte, error) {
	source := repo.String()
	if repo.Scheme != "oci" {
		// Helm uses a classic repository's credentials only when it is called by its local name.
		var err error
		if source, err = helmRepoName(ctx, source); err != nil {
			return nil, err
		}
		if _, err := helm(ctx, "repo", "update", "--", source); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "keelson-pull-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := helm(ctx, "pull", "--version", ref.Version, "--destination", dir, "--", source+"/"+ref.Name); err != nil {
		return nil, err
	}
	written, err := os.ReadDir(dir)
	if err != nil || len(written) != 1 {
		return nil, errors.New("helm wrote no single archive")
	}
	return os.ReadFile(filepath.Join(dir, written[0].Name()))
}

func helmRepoName(ctx context.Context, address string) (string, error) {
	// Some versions of helm fail when the list is empty, which comes to the same here.
	list, _ := helm(ctx, "repo", "list", "--output", "json")
	var repos []struct{ Name, URL string }
	if json.Unmarshal(list, &repos) == nil {
		for _, r := range repos {
			if strings.TrimRight(r.URL, "/") == address {
				return r.Name, nil
			}
		}
	}
	return "", errors.New("helm does not know the repository")
}

func helm(ctx context.Context, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "helm", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("helm %s failed (%w: %s)", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}
