package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
)

const profiles = `[default]
login_session = arn:aws:iam::111111111111:user/alice
[profile admin]
login_session = arn:aws:iam::111111111111:user/admin
[profile exported]
credential_process = aws configure export-credentials --profile default --format process
[profile both]
login_session = arn:aws:iam::111111111111:user/alice
credential_process = aws configure export-credentials --profile default --format process
[profile over-both]
role_arn = arn:aws:iam::111111111111:role/admin
source_profile = both
`

func TestCredentialsThatOnlyKeelsonCouldReadAreRefusedBeforePulumiStarts(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "config")
	if err := os.WriteFile(file, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_CONFIG_FILE", file)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_LOGIN_CACHE_DIRECTORY", dir)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	for _, c := range []struct{ profile, keys, fix string }{
		{fix: "export-credentials --profile default "},
		{profile: "admin", fix: "export-credentials --profile admin "},
		{profile: "exported"},
		{profile: "both"},
		{profile: "over-both"},
		{keys: "from-the-environment"},
	} {
		t.Setenv("AWS_PROFILE", c.profile)
		t.Setenv("AWS_ACCESS_KEY_ID", c.keys)
		t.Setenv("AWS_SECRET_ACCESS_KEY", c.keys)
		cfg, err := config.LoadDefaultConfig(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		b := &Backend{AWS: cfg}
		if err = b.CheckCredentials(); err != nil {
			_, err = b.open(t.Context(), ToDeploy)
		}
		if (err != nil) != (c.fix != "") || err != nil && !strings.Contains(err.Error(), c.fix) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
