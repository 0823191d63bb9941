// Package sources serves Helm charts and the project's Git repository to the sandbox over loopback.
package sources

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

const (
	chartsPath = "/charts"
	gitPath    = "/git/project.git"
)

// Server is a read-only http.Handler for /charts/ and /git/. Mount it without stripping either prefix.
type Server struct {
	routes *http.ServeMux

	publishing sync.Mutex
	packer     packer
	charts     chartStore
	git        repository
}

// New returns a server that keeps what it serves in dir, and serves what an earlier one left there.
func New(dir string, tools toolchain.Tools) *Server {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute // git runs in other folders
	}
	s := &Server{
		routes: http.NewServeMux(),
		charts: chartStore{dir: filepath.Join(dir, "charts")},
		git:    repository{git: tools.Path("git"), home: dir},
	}
	s.routes.HandleFunc("GET "+chartsPath+"/{repository}/{file}", s.charts.serve)
	s.routes.HandleFunc("GET "+gitPath+"/info/refs", s.git.serve)
	s.routes.HandleFunc("POST "+gitPath+"/git-upload-pack", s.git.serve)
	return s
}

// ServeHTTP answers Helm's and Git's requests.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

// Publish adds c to what the server offers, and returns its addresses under baseURL, where the server is
// mounted. What was published before stays. It is safe for concurrent use.
func (s *Server) Publish(ctx context.Context, baseURL string, c Content) (Published, error) {
	s.publishing.Lock()
	defer s.publishing.Unlock()

	var archives []*archive
	var standIns []string
	for _, chart := range c.Charts {
		if err := ctx.Err(); err != nil {
			return Published{}, err
		}
		// Clusters that share a chart each list it. The first declaration counts.
		if slices.ContainsFunc(archives, func(a *archive) bool { return a.file == archiveName(chart) }) {
			continue
		}
		a, err := s.packer.pack(chart, c.ChartDir)
		if err != nil {
			return Published{}, fmt.Errorf("serve chart %s %s: %w", chart.Name, chart.Version, err)
		}
		archives = append(archives, a)
		if a.standIn {
			standIns = append(standIns, chart.Name)
		}
	}
	repository, err := s.charts.add(archives)
	if err != nil {
		return Published{}, fmt.Errorf("serve charts: %w", err)
	}
	if c.ProjectDir != "" {
		if err := s.git.publish(ctx, c.ProjectDir, c.Folder, c.Revisions); err != nil {
			return Published{}, fmt.Errorf("serve %s to Argo CD: %w", c.ProjectDir, err)
		}
	}
	slices.Sort(standIns)
	baseURL = strings.TrimRight(baseURL, "/")
	return Published{
		ChartsURL: baseURL + chartsPath + "/" + repository,
		GitURL:    baseURL + gitPath,
		StandIns:  slices.Compact(standIns),
	}, nil
}
