package gitrepo

import (
	"os"
	"strconv"
	"testing"
)

func TestAWorkTreeClonesAnotherRepositoryOnlyIfNoRemoteHasItsName(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, c := range []struct {
		remotes []string
		want    bool
	}{
		{nil, false},
		{[]string{"git@work:Platform"}, false},
		{[]string{"https://git.example.com/ada/notes.git", "https://git.example.com/ada/platform.git/"}, false},
		{[]string{"https://git.example.com/acme/everything.git"}, true},
	} {
		place := Place{Root: t.TempDir()}
		commands := [][]string{{"init", "--quiet"}}
		for i, url := range c.remotes {
			commands = append(commands, []string{"remote", "add", "remote" + strconv.Itoa(i), url})
		}
		for _, args := range commands {
			if _, err := git(t.Context(), place.Root, args...); err != nil {
				t.Fatal(err)
			}
		}
		if got := place.ClonesAnother(t.Context(), "https://git.example.com/acme/platform.git"); got != c.want {
			t.Errorf("with the remotes %q: got %t", c.remotes, got)
		}
	}
}
