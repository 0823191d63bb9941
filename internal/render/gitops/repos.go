package gitops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/formats"
)

// SameRepo reports whether Argo CD takes two URLs for one repository.
func SameRepo(a, b string) bool { return normalRepo(a) == normalRepo(b) }

// AllowsRepo reports whether a project with these sourceRepos may deploy from a repository. * stops at a slash, and ** does not.
func AllowsRepo(patterns []string, repo string) bool {
	wildcards := strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := regexp.MatchString("^"+wildcards.Replace(regexp.QuoteMeta(normalRepo(pattern)))+"$", normalRepo(repo)) // what fails to compile allows nothing
		return matched
	})
}

func normalRepo(repo string) string {
	repo = strings.TrimSuffix(strings.ToLower(repo), ".git")
	if parsed, _ := formats.ParseRepo(repo); parsed.Short {
		return strings.Replace(repo, ":", "/", 1)
	}
	return strings.TrimPrefix(repo, "ssh://")
}
