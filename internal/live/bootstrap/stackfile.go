package bootstrap

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	providerKey = "secretsprovider"
	dataKey     = "encryptedkey"
	byteOrder   = "\uFEFF"
)

var (
	settingPattern = regexp.MustCompile(`^[!-~]+$`)
	// contentLine finds the first line that is not blank, a comment, a directive or the start of the document.
	contentLine = regexp.MustCompile(`(?m)^( *)[^\s#%-]`)
)

// RecordSecretsProvider returns the stack file with secretsprovider and encryptedkey set, and every other byte as it
// was. It refuses to replace another provider, or a key that the file's secure values are encrypted with.
func RecordSecretsProvider(stackFile []byte, provider, encryptedKey string) ([]byte, error) {
	if !settingPattern.MatchString(provider) || !settingPattern.MatchString(encryptedKey) {
		return nil, errors.New("a secrets provider and its encrypted key must each be one word: take both from `pulumi stack init`")
	}
	var tree yaml.Node
	var have struct {
		Provider string `yaml:"secretsprovider"`
		Key      string `yaml:"encryptedkey"`
	}
	if err := errors.Join(yaml.Unmarshal(stackFile, &tree), yaml.Unmarshal(stackFile, &have)); err != nil {
		return nil, fmt.Errorf("cannot read the stack file: %w", err)
	}
	fix := fmt.Sprintf("run `pulumi stack change-secrets-provider '%s'`", provider)
	switch {
	case have.Provider == provider && have.Key == encryptedKey:
		return stackFile, nil
	case have.Provider != "" && have.Provider != provider:
		return nil, fmt.Errorf("the stack file already has the secrets provider %s: to move its secrets, %s", have.Provider, fix)
	case hasSecureValue(&tree):
		return nil, fmt.Errorf("the stack file has secure values that a passphrase or another key encrypted: to move them, %s", fix)
	}

	text, marked := bytes.CutPrefix(stackFile, []byte(byteOrder))
	for _, setting := range [][2]string{{providerKey, provider}, {dataKey, encryptedKey}} {
		var done bool
		if text, done = setTopLevel(text, setting[0], setting[1]); !done {
			return nil, fmt.Errorf("cannot edit the stack file without reformatting it: set %s to %s and %s to %s yourself",
				providerKey, provider, dataKey, encryptedKey)
		}
	}
	if marked {
		text = append([]byte(byteOrder), text...)
	}
	return text, nil
}

func hasSecureValue(node *yaml.Node) bool {
	if node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Content[0].Value == "secure" && node.Content[1].ShortTag() == "!!str" {
		return true
	}
	return slices.ContainsFunc(node.Content, hasSecureValue)
}

// setTopLevel returns the first of the possible edits after which the file means what it did, but for the one key.
func setTopLevel(text []byte, key, value string) (edited []byte, done bool) {
	var have map[string]any
	if yaml.Unmarshal(text, &have) != nil {
		return nil, false
	}
	if have[key] == value {
		return text, true
	}
	want := map[string]any{}
	maps.Copy(want, have)
	want[key] = value
	scalar, err := yaml.Marshal(value)
	if err != nil {
		return nil, false
	}
	for _, edit := range edits(text, key, bytes.TrimSpace(scalar)) {
		var got map[string]any
		if yaml.Unmarshal(edit, &got) == nil && reflect.DeepEqual(got, want) {
			return edit, true
		}
	}
	return nil, false
}

// edits lists ways to set a key: in its own line, at the end of the file, and before the first key.
func edits(text []byte, key string, scalar []byte) (candidates [][]byte) {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	first, indent := len(text), ""
	if at := contentLine.FindSubmatchIndex(text); at != nil {
		first, indent = at[0], string(text[at[2]:at[3]])
	}
	existing := regexp.MustCompile(`(?m)^` + indent + `["']?` + key + `["']?[ \t]*:((?:[ \t]+[^\s#]\S*)?)`)
	for _, at := range existing.FindAllSubmatchIndex(text, -1) {
		candidates = append(candidates, slices.Concat(text[:at[2]], []byte(" "), scalar, text[at[3]:]))
	}
	line := []byte(indent + key + ": " + string(scalar) + newline)
	ended := text
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		ended = slices.Concat(text, []byte(newline))
	}
	return append(candidates, slices.Concat(ended, line), slices.Concat(text[:first], line, text[first:]))
}
