package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/stackfile"
)

// Secrets are the lines of a stack file that say how its secrets are encrypted.
type Secrets struct {
	Provider     string `yaml:"secretsprovider,omitempty"`
	EncryptedKey string `yaml:"encryptedkey,omitempty"`
}

// ReadSecrets reads them from a stack file.
func ReadSecrets(path string) (secrets Secrets, err error) {
	content, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(content, &secrets)
	}
	return secrets, err
}

// Create makes a stack in the backend unless it exists, and returns what its file must record. It keeps the key that
// the file or the state has already. Pulumi reformats the files that it writes, so it is given scratch copies.
func Create(ctx context.Context, projectDir, name string, wanted Secrets) (Secrets, error) {
	cli, err := findCommand(ctx)
	if err != nil {
		return Secrets{}, err
	}
	scratch, err := os.MkdirTemp("", "keelson-stack-")
	if err != nil {
		return Secrets{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	file := filepath.Join(scratch, stackfile.Name(name))
	project, err := os.ReadFile(filepath.Join(projectDir, "Pulumi.yaml"))
	if err != nil {
		return Secrets{}, err
	}
	recorded := []byte("{}")
	if wanted.EncryptedKey != "" {
		recorded, err = yaml.Marshal(wanted)
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(scratch, "Pulumi.yaml"), project, 0o600), os.WriteFile(file, recorded, 0o600)); err != nil {
		return Secrets{}, err
	}

	exported, err := cli.checkpoint(ctx, scratch, name)
	inState := exported.Deployment.SecretsProvider.State
	switch {
	case err != nil && !strings.Contains(err.Error(), "no stack named"):
	case err != nil:
		_, err = cli.output(ctx, scratch, "stack", "init", name, "--no-select", "--secrets-provider", wanted.Provider)
	case wanted.EncryptedKey != "":
	case inState.URL == wanted.Provider:
		return Secrets{inState.URL, inState.EncryptedKey}, nil
	default:
		err = fmt.Errorf("stack %s exists with another secrets provider: run `pulumi stack change-secrets-provider '%s'`", name, wanted.Provider)
	}
	if err != nil {
		return Secrets{}, err
	}
	return ReadSecrets(file)
}
