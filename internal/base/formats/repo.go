package formats

import (
	"regexp"
	"slices"
	"strings"
)

// The formats of repositories' URLs. A text that has none of them may hold a credential.
var (
	// GitRepo is a repository that Git, Argo CD and Flux all read.
	GitRepo = repoFormat(isGitRepo, "an https:// or SSH URL without credentials", "https://github.com/example/platform.git")
	// RepoPattern is an item of an AppProject's sourceRepos. An OCI registry stands there without a scheme.
	RepoPattern = repoFormat(isRepoPattern, "a repository's URL without credentials, with * only in its path", "https://github.com/example/shop-*")
	// RepoPrefix is the start of the URLs to which Argo CD sends a credential.
	RepoPrefix = repoFormat(isRepoPrefix, "an https://, oci:// or SSH URL without credentials", "https://github.com/example/")
)

var (
	repoParts = regexp.MustCompile(`^(?:([\w.-]+)://)?(?:([^/]+)@)?([^\s@{}]+)$`)
	// An SSH user may be an email address, and must not look like an option.
	repoUser = regexp.MustCompile(`^\w[\w.+~-]*(@[\w.-]+)?$`)
	// Argo CD matches URLs as globs, so neither hosts nor paths may hold brackets or braces.
	repoHost = regexp.MustCompile(`^[\w.-]+(:[0-9]+)?$`)
	repoPath = regexp.MustCompile(`^[\w.~%+!$&(),;=*/-]*$`)
)

// Repo is a repository's URL in its parts.
type Repo struct {
	// Scheme is empty for an OCI registry as Argo CD names it. Host includes the port.
	Scheme, User, Host, Path string
	// Short marks SSH's form USER@HOST:PATH, whose Scheme is ssh and whose Path follows the colon.
	Short bool
}

// ParseRepo splits a URL, or the start of one. It fails on whatever may hold a credential.
func ParseRepo(text string) (Repo, bool) {
	parts := repoParts.FindStringSubmatch(text)
	if parts == nil {
		return Repo{}, false
	}
	r, rest := Repo{Scheme: parts[1], User: parts[2]}, parts[3]
	if r.Scheme == "" && r.User != "" {
		r.Scheme, r.Short = "ssh", true
		r.Host, r.Path, _ = strings.Cut(rest, ":")
	} else {
		r.Host, _, _ = strings.Cut(rest, "/")
		r.Path = rest[len(r.Host):]
	}
	if r.User != "" && !r.userIsPublic() {
		return Repo{}, false
	}
	return r, true
}

// userIsPublic reports whether the user is a name and no credential. Over HTTPS a token can stand in its place, so it
// must be one that is known: Azure DevOps repeats the organisation there, and Bitbucket takes tokens only as passwords.
func (r Repo) userIsPublic() bool {
	if r.Scheme == "ssh" {
		return repoUser.MatchString(r.User) && (!r.Short || !strings.Contains(r.User, "@"))
	}
	known := r.User == "git" || r.Host == "bitbucket.org" || strings.HasPrefix(r.Path+"/", "/"+r.User+"/")
	return known && repoUser.MatchString(r.User)
}

// IsSSH reports whether a text is an SSH URL, or the start of one. Argo CD knows one only by its user.
func IsSSH(text string) bool {
	r, _ := ParseRepo(text)
	return r.isSSH()
}

func (r Repo) isSSH() bool { return r.Scheme == "ssh" && r.User != "" }

func repoFormat(fits func(Repo) bool, what, example string) Format {
	matches := func(text string) bool {
		r, ok := ParseRepo(text)
		return ok && fits(r)
	}
	return Format{matches: matches, What: what, Example: example, Private: true}
}

func isGitRepo(r Repo) bool {
	return (r.Scheme == "https" || r.isSSH()) && isRepoPattern(r) && !strings.Contains(r.Path, "*")
}

func isRepoPattern(r Repo) bool {
	if r.Short && r.Path == "" || r.Scheme == "" && !strings.ContainsAny(r.Host, ".:") {
		return false
	}
	return repoHost.MatchString(r.Host) && repoPath.MatchString(r.Path)
}

func isRepoPrefix(r Repo) bool {
	if r.Short && r.User != "git" && strings.Contains(r.Host, "/") {
		return false // Without a colon it is an HTTPS URL that lacks its scheme, and the user may be a token.
	}
	return r.isSSH() || slices.Contains([]string{"https", "oci"}, r.Scheme)
}
