package bootstrap

import (
	"strings"
	"testing"
)

const testProvider = "awskms://alias/keelson-secrets/dev?region=eu-west-1&awssdk=v2"

func TestRecordingLeavesEveryOtherByte(t *testing.T) {
	const provider, key = "secretsprovider: " + testProvider, "encryptedkey: AQID+/8="
	const both, config = provider + "\n" + key + "\n", "# dev\nconfig:\n  a:b:   '1.40' # why\n\n  a:c: {x: 1}\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ before, after string }{
		"empty":               {"", both},
		"comments":            {config, config + both},
		"mark and CRLF":       {byteOrder + crlf(config), byteOrder + crlf(config+both)},
		"no final newline":    {"config: {}", "config: {}\n" + both},
		"indented":            {"  config: {}\n", "  config: {}\n  " + provider + "\n  " + key + "\n"},
		"document end":        {"---\nconfig: {}\n...\n", "---\n" + key + "\n" + provider + "\nconfig: {}\n...\n"},
		"unended text block":  {"config:\n  a:b: |\n    x", key + "\n" + provider + "\nconfig:\n  a:b: |\n    x"},
		"unused salt":         {"encryptionsalt: v1:abc\n", "encryptionsalt: v1:abc\n" + both},
		"empty values":        {"secretsprovider: # soon\r\nencryptedkey: \"\"\r\n", provider + " # soon\r\n" + key + "\r\n"},
		"unused key":          {provider + "\nencryptedkey: b2xk # data key\n" + config, provider + "\n" + key + " # data key\n" + config},
		"nested namesakes":    {"config:\n  encryptedkey: x\n  a:b: {secure: true}\n", "config:\n  encryptedkey: x\n  a:b: {secure: true}\n" + both},
		"quoted provider":     {"secretsprovider: '" + testProvider + "'\n", "secretsprovider: '" + testProvider + "'\n" + key + "\n"},
		"recorded and in use": {both + "config:\n  a:b: {secure: v1:x}\n", both + "config:\n  a:b: {secure: v1:x}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, before := range []string{c.before, c.after} {
				if got, err := RecordSecretsProvider([]byte(before), testProvider, "AQID+/8="); err != nil || string(got) != c.after {
					t.Errorf("from %q\n got %q, %v\nwant %q", before, got, err, c.after)
				}
			}
		})
	}
}

func TestRecordingNeverStrandsASecret(t *testing.T) {
	const fix, secret = "pulumi stack change-secrets-provider", "config:\n  a:b:\n    list:\n      - secure: v1:x\n"
	for before, want := range map[string]string{
		"secretsprovider: awskms://alias/other\n":                              fix,
		"encryptionsalt: v1:abc\n" + secret:                                    fix,
		"secretsprovider: " + testProvider + "\nencryptedkey: b2xk\n" + secret: fix,
		"{config: {}}\n": "yourself",
		"config: [\n":    "cannot read",
		"- config\n":     "cannot read",
	} {
		_, err := RecordSecretsProvider([]byte(before), testProvider, "AQID")
		wantError(t, err, want)
	}
	_, err := RecordSecretsProvider(nil, testProvider, "")
	wantError(t, err, "one word")
}
