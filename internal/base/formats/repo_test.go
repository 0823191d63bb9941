package formats

import (
	"slices"
	"testing"
)

func TestRepositoriesAreTakenAsTheirForgesPrintThem(t *testing.T) {
	overSSH := []string{
		"git@github.com:acme/web.git", "org-123@github.com:acme/web.git", "deploy@host:/srv/git/web", "deploy@host:~ada/web",
		"ssh://APKAEXAMPLE@git-codecommit.eu-west-1.amazonaws.com/v1/repos/web",
		"git@ssh.dev.azure.com:v3/acme/My%20Shop/web", "acme@vs-ssh.visualstudio.com:v3/acme/shop/web",
		"ssh://git@bitbucket.example.com:7999/~ada/web.git", "ssh://ada.l@gerrit.example.com:29418/shop/web",
		"ssh://ada@example.com@source.developers.google.com:2022/p/shop/r/web",
	}
	overHTTPS := []string{
		"https://git.example.com:8443/a/web", "https://acme@dev.azure.com/acme/My%20Shop%20(EU)/_git/web", "https://ada@bitbucket.org/acme/web.git",
	}
	unsafe := []string{
		"", "https://ada:secret@example.com/web", "https://secret@github.com/acme/web", "https://secret@dev.azure.com/acme/shop/_git/web",
		"https://x-token-auth:secret@bitbucket.org/acme/web", "https://ada:12/secret@example.com/web", "ssh://ada:secret@example.com/web",
		"ada:secret@example.com:web", "ssh://-oProxyCommand=x@example.com/web", "-F@example.com:web", "https://example.com/{{.name}}", "/srv/git/web",
		"secret@github.com/acme/",
	}
	for _, f := range []Format{GitRepo, RepoPattern, RepoPrefix} {
		wantMatches(t, f, slices.Concat(overSSH, overHTTPS), unsafe)
	}
	for _, url := range slices.Concat(overSSH, overHTTPS) {
		if IsSSH(url) != slices.Contains(overSSH, url) {
			t.Errorf("%s: IsSSH is %t", url, IsSSH(url))
		}
	}
	wantMatches(t, GitRepo, nil, []string{
		"http://example.com/web", "ssh://example.com/web", "example.com:web", "git@example.com:", "git@example.com/web", "git@example.com:22:web",
		"https://example.com/*", "https://example.com/web?token=secret", "https://example.com/web#main", "git@example.com:it's", "codecommit::eu-west-1://web",
	})
	wantMatches(t, RepoPattern,
		[]string{"ada@example.com:*", "ssh://ada@example.com:22/acme/**", "ghcr.io/acme/*", "registry.example.com:5000/charts", "http://example.com/web"},
		[]string{"*", "web", "https://*.example.com/web", "*@example.com:web", "!https://example.com/web", "https://example.com/[ab]"})
	wantMatches(t, RepoPrefix, []string{"git@github.com:", "ada@example.com", "oci://ghcr.io/acme/", "https://[::1]/größe"}, []string{"http://example.com/", "example.com"})
}
