package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/live/statestore"
	"github.com/keelson-platform/keelson/stacks"
)

func TestAnotherSecretsProviderThanTheStatesIsRefused(t *testing.T) {
	t.Setenv("PULUMI_CONFIG_PASSPHRASE", "left in the shell")
	for _, c := range []struct{ file, state, want string }{
		{"secretsprovider: awskms://a", "awskms://a", ""},
		{"secretsprovider: awskms://a", "", ""},
		{"encryptionsalt: v1", "passphrase", ""},
		{"secretsprovider: awskms://b", "awskms://a", "Pulumi.dev.yaml: the secrets provider is awskms://b, and the state's is awskms://a"},
		{"config: {}", "awskms://a", "the secrets provider is passphrase"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "Pulumi.dev.yaml"), []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		b := &Backend{Site: Site{WorkDir: dir}, stack: &stacks.Stack{Name: "dev"}}
		err := b.CheckSecretsProvider(&statestore.Checkpoint{SecretsProvider: c.state})
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
