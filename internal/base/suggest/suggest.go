// Package suggest finds what a misspelt word was meant to be.
package suggest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// maxSlips is how many typing mistakes a whole name may have, and tooMany stands for any greater number.
const (
	maxSlips = 2
	tooMany  = maxSlips + 1
)

// wordPattern finds the words of a name such as maxSize, aws-ebs-csi-driver or disposableCRDs.
var wordPattern = regexp.MustCompile(`[A-Z]*[^-_A-Z]*`)

// Closest returns the known name nearest to a typed one, if one is near enough to be a typing mistake.
// Case, hyphens and underscores are not counted as differences.
func Closest(typed string, known []string) (string, bool) {
	best, fewest := "", tooMany
	for _, candidate := range known {
		words := slices.DeleteFunc(wordPattern.FindAllString(candidate, -1), func(word string) bool { return word == "" })
		if n := slips(fold(typed), words); n < fewest || n == fewest && candidate < best {
			best, fewest = candidate, n
		}
	}
	return best, best != ""
}

// slips counts the mistakes by which a text differs from some words. Each word is judged alone, so a long name does
// not excuse another short word in it: min is not max, and EFS is not EBS.
func slips(text string, words []string) int {
	if len(words) == 0 && text != "" {
		return tooMany
	}
	if len(words) == 0 {
		return 0
	}
	word, fewest := fold(words[0]), tooMany
	for end := max(1, len(word)-maxSlips); end <= min(len(text), len(word)+maxSlips); end++ {
		if n := slipsInWord(text[:end], word); n < fewest {
			fewest = min(fewest, n+slips(text[end:], words[1:]))
		}
	}
	return fewest
}

// slipsInWord allows one mistake, and two in a word of ten letters. In a word of up to three, another letter makes
// another word.
func slipsInWord(typed, word string) int {
	n := levenshtein.Distance(typed, word, nil)
	if n == 2 && slices.Equal(slices.Sorted(strings.SplitSeq(typed, "")), slices.Sorted(strings.SplitSeq(word, ""))) {
		return 1 // Two letters have changed places.
	}
	if n > 0 && len(word) <= 3 && len(typed) == len(word) || n > 1 && len(word) < 10 {
		return tooMany
	}
	return min(n, tooMany)
}

var separators = strings.NewReplacer("-", "", "_", "")

func fold(s string) string { return separators.Replace(strings.ToLower(s)) }
