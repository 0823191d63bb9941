// Package suggest finds what a misspelt word was meant to be.
package suggest

import (
	"strings"

	"github.com/agext/levenshtein"
)

// Closest returns the known word nearest to word, if one is near enough to be a typing mistake.
// Case, hyphens and underscores are not counted as differences.
func Closest(word string, known []string) (string, bool) {
	best, bestDistance := "", min(3, max(2, len(word)/3))+1
	for _, candidate := range known {
		d := levenshtein.Distance(fold(word), fold(candidate), nil)
		if d >= min(len(word), len(candidate)) {
			continue // nothing in common
		}
		if d < bestDistance || d == bestDistance && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }
