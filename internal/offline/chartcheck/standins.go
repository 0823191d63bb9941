package chartcheck

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/late"
)

// unknown stands for a secret, or any other value whose form is not known. No secret is ever decrypted.
const unknown = "keelson-stand-in"

// standIns have the form of the ids that AWS gives out, each beside a part of the name of its mark.
var standIns = [][2]string{
	{"VPC id", "vpc-0123456789abcdef0"},
	{"subnet id", "subnet-0123456789abcdef0"},
	{"security group id", "sg-0123456789abcdef0"},
	{"zone id", "Z0123456789ABCDEFGHIJ"},
	{"certificate ARN", "arn:aws:acm:us-east-1:111111111111:certificate/01234567-89ab-cdef-0123-456789abcdef"},
}

func withStandIns(text string) string {
	return late.Fill(text, func(name string) string {
		_, secret := late.SecretKey(name)
		for _, s := range standIns {
			if !secret && strings.Contains(name, s[0]) {
				return s[1]
			}
		}
		return unknown
	})
}

var confidential = regexp.MustCompile(`(?i)passw|secret|token|credential|(api|access|private|license)_?key`)

// minSecret is the length below which a value is more likely a common word than a credential.
const minSecret = 6

// withoutSecrets hides the credentials that the values hold unencrypted, since a chart may quote any value.
func (r *release) withoutSecrets(text string) string {
	hidden := credentialsIn(r.values, "")
	slices.SortFunc(hidden, func(a, b string) int { return cmp.Compare(len(b), len(a)) }) // one may hold another
	for _, value := range hidden {
		text = strings.ReplaceAll(text, value, "[secret]")
	}
	return text
}

// credentialsIn returns the words of each value whose key, or whose variable's name, is that of a credential.
func credentialsIn(node any, key string) (found []string) {
	switch node := node.(type) {
	case map[string]any:
		for below, value := range node {
			if name, isVariable := node["name"].(string); isVariable && below == "value" {
				below = name
			}
			found = append(found, credentialsIn(value, below)...)
		}
	case []any:
		for _, item := range node {
			found = append(found, credentialsIn(item, key)...)
		}
	case string:
		if confidential.MatchString(key) {
			found = slices.DeleteFunc(append(strings.Fields(node), node), func(word string) bool { return len(word) < minSecret })
		}
	}
	return found
}
