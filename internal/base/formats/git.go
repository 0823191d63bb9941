package formats

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The formats of what a Git repository holds.
var (
	Revision = Format{matches: isRefName, What: "a branch, a tag or a commit", Example: "main"}
	// Branch can stand in an IAM condition. Git's rules keep out wildcards and the colon that separates a subject's parts.
	Branch = Format{matches: isBranch, What: "the name of one branch, without wildcards or variables", Example: "main"}
	// Folder starts at the repository's root.
	Folder = Format{matches: isFolder, What: "a folder inside the repository", Example: "clusters/shop"}
)

var (
	// notInRefName holds the rules of git check-ref-format, but for that on control characters.
	notInRefName = regexp.MustCompile(`[ ~^:?*[\\]|\.\.|@\{|^@$|\.$|(^|/)(\.|/|$)|\.lock(/|$)`)
	// startsWithScheme matches what Argo CD takes for a URL and not for a file.
	startsWithScheme = regexp.MustCompile(`^[A-Za-z][-+.A-Za-z0-9]*:`)
	valueFileURL     = regexp.MustCompile(`^https://` + URLRestPattern + `$`)
)

// isText refuses what cannot be seen, and what Argo CD's templates, a preview's placeholders or IAM would evaluate.
func isText(text string) bool {
	return text != "" && text == strings.TrimSpace(text) && !strings.Contains(text, "{{") && !strings.Contains(text, "${") &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

// isRefName also refuses a first character that git's commands take for an option, or for the order to force a push.
func isRefName(name string) bool {
	return isText(name) && !notInRefName.MatchString(name) && name[0] != '-' && name[0] != '+'
}

// isBranch keeps to Latin-1, as IAM's policies must.
func isBranch(name string) bool {
	return isRefName(name) && len(name) <= 255 && !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxLatin1 })
}

// isFolder refuses an asterisk and a backslash, which neither Argo CD nor Flux reads as a wildcard or a separator.
func isFolder(folder string) bool {
	return isText(folder) && !path.IsAbs(folder) && !leavesRoot(folder) && !strings.ContainsAny(folder, `*\`)
}

func leavesRoot(relative string) bool { return strings.HasPrefix(path.Clean(relative)+"/", "../") }

// ValueFile returns the format of the value files that Argo CD finds for a chart in a folder of a repository.
func ValueFile(folder string) Format {
	return Format{
		matches: func(file string) bool { return valueFileURL.MatchString(file) || isValueFile(folder, file) },
		What:    "a file inside the repository, without a comma or a double quote in its path, or an https:// URL without credentials",
		Example: "values-prod.yaml from the chart's folder, or /envs/prod.yaml from the root",
	}
}

func isValueFile(folder, file string) bool {
	// Argo CD fills in its own variables, and puts nothing in the place of any other.
	var variables []string
	filled := os.Expand(file, func(name string) string {
		variables = append(variables, name)
		return name
	})
	unknown := slices.ContainsFunc(variables, func(name string) bool { return name != "$" && !strings.HasPrefix(name, "ARGOCD_APP_") })
	if unknown || !isText(filled) || strings.Contains(file, "{{") || startsWithScheme.MatchString(file) {
		return false
	}
	if path.IsAbs(file) {
		folder = "."
	}
	// Helm reads the whole path as a line of CSV.
	whole := path.Join(folder, filled)
	return whole != "." && !leavesRoot(whole) && !strings.ContainsAny(whole, `,"\`)
}
