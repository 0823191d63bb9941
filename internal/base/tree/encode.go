package tree

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// notYAML matches the characters that JSON leaves as they are, and that YAML refuses or reads as a line break.
var notYAML = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// JSON returns a tree as indented JSON with sorted keys. That is YAML too, and every YAML parser reads it alike.
func JSON(node any) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(node)
	if !strings.ContainsFunc(b.String(), func(r rune) bool { return r >= 0x7f }) { // The pattern is slow.
		return b.String(), err
	}
	return notYAML.ReplaceAllStringFunc(b.String(), func(s string) string { return fmt.Sprintf(`\u%04x`, []rune(s)[0]) }), err
}
