package scaffold

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// item is a comment or an issue.
type item struct {
	issue, closed       bool
	author, title, text string
}

// forge serves one private repository, and the part of GitHub's or GitLab's API that the pipeline uses.
// An item's id is its place, from 1.
type forge struct {
	gitLab  bool
	url, me string
	// repositories is the folder that holds platform.git.
	repositories string

	mu    sync.Mutex
	items []item
	// refuse is a method that fails.
	refuse string
	// approvals is the JSON of a GitHub run's reviews.
	approvals string
}

func newForge(t *testing.T, gitLab bool) *forge {
	f, mux := &forge{gitLab: gitLab, me: "github-actions[bot]", repositories: t.TempDir(), approvals: "[]"}, http.NewServeMux()
	comments, comment, issues, update := "/repos/acme/platform/issues/7/comments", "/repos/acme/platform/issues/comments", "/repos/acme/platform/issues", "PATCH "
	if gitLab {
		f.me = "project_42_bot"
		comments, issues, update = "/projects/42/merge_requests/7/notes", "/projects/42/issues", "PUT "
		comment = comments
		mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"username": %q}`, f.me) })
	}
	mux.HandleFunc("GET /token", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"value": %q}`, "for "+r.FormValue("audience"))
	})
	mux.HandleFunc("GET /repos/acme/platform/actions/runs/9/approvals", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, f.approvals)
	})
	mux.HandleFunc("GET "+comments, f.list(false))
	mux.HandleFunc("GET "+issues, f.list(true))
	mux.HandleFunc("POST "+comments, f.save(false))
	mux.HandleFunc("POST "+issues, f.save(true))
	mux.HandleFunc(update+comment+"/{id}", f.save(false))
	mux.HandleFunc(update+issues+"/{id}", f.save(true))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if strings.HasPrefix(r.URL.Path, "/acme/") {
			f.serveGit(w, r)
			return
		}
		if r.Header.Get("Authorization") != "Bearer secret-token" || r.Method == f.refuse && r.URL.Path != "/token" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

// serveGit lets only the job's token read the repository.
func (f *forge) serveGit(w http.ResponseWriter, r *http.Request) {
	user, password, _ := r.BasicAuth()
	if f.gitLab && (user != "gitlab-ci-token" || password != "secret-job-token") || !f.gitLab && password != "secret-token" {
		w.Header().Set("WWW-Authenticate", `Basic realm="forge"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	git, _ := exec.LookPath("git") // the test has run it already
	backend := cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/acme", Env: []string{"GIT_PROJECT_ROOT=" + f.repositories, "GIT_HTTP_EXPORT_ALL=1"}}
	backend.ServeHTTP(w, r)
}

// keys returns the forge's names for an item's id and its text.
func (f *forge) keys(issue bool) (id, text string) {
	switch {
	case !issue:
		return "id", "body"
	case f.gitLab:
		return "iid", "description"
	}
	return "number", "body"
}

func (f *forge) list(issue bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		id, text := f.keys(issue)
		open, authorKey, nameKey := "open", "user", "login"
		if f.gitLab {
			open, authorKey, nameKey = "opened", "author", "username"
		}
		found := []map[string]any{}
		for i, it := range f.items {
			if it.issue == issue && (!it.closed || r.FormValue("state") != open) {
				found = append(found, map[string]any{id: i + 1, text: it.text, authorKey: map[string]string{nameKey: it.author}})
			}
		}
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		page, _ := strconv.Atoi(r.FormValue("page"))
		_ = json.NewEncoder(w).Encode(found[min(len(found), (page-1)*size):min(len(found), page*size)])
	}
}

func (f *forge) save(issue bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var fields map[string]string
		_, text := f.keys(issue)
		if json.NewDecoder(r.Body).Decode(&fields) != nil || len(fields[text]) > 65536 {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
		id, _ := strconv.Atoi(r.PathValue("id"))
		if r.Method == http.MethodPost {
			f.items = append(f.items, item{issue: issue, author: f.me})
			id = len(f.items)
		}
		if it := &f.items[id-1]; f.gitLab && fields["state_event"] == "close" || !f.gitLab && fields["state"] == "closed" {
			it.closed = true
		} else {
			it.title, it.text = fields["title"], fields[text]
		}
	}
}

// with runs a function while no request is served.
func (f *forge) with(run func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	run()
}
