package chartdir

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const (
	manifestType    = "application/vnd.oci.image.manifest.v1+json"
	chartType       = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	legacyChartType = "application/tar+gzip"
)

// registry reads one repository of an OCI registry, anonymously.
type registry struct {
	web    *fetcher
	base   *url.URL // https://host/v2/name
	name   string
	header http.Header
}

func newRegistry(web *fetcher, host, name string) *registry {
	if host == "docker.io" {
		host = "registry-1.docker.io"
	}
	name = strings.Trim(name, "/")
	base := &url.URL{Scheme: "https", Host: host, Path: "/v2/" + name}
	return &registry{web: web, base: base, name: name, header: http.Header{"Accept": {manifestType}}}
}

func pullOCI(ctx context.Context, web *fetcher, repo *url.URL, ref Ref) ([]byte, error) {
	r := newRegistry(web, repo.Host, repo.Path+"/"+ref.Name)
	for _, version := range spellings(ref.Version) {
		// A tag cannot hold a plus sign, so Helm writes an underscore.
		archive, err := r.chart(ctx, strings.ReplaceAll(version, "+", "_"))
		if !errors.Is(err, errNoTag) {
			return archive, err
		}
	}
	return nil, errNoTag
}

// pullListedOCI downloads oci://host/name:tag, which a classic index may give as a chart's address.
func pullListedOCI(ctx context.Context, web *fetcher, location *url.URL) ([]byte, error) {
	name, tag, _ := strings.Cut(location.Path, ":")
	return newRegistry(web, location.Host, name).chart(ctx, tag)
}

var errNoTag = errors.New("the registry has no such chart or version: check both, " +
	"and that the repository's address does not end in the chart's name")

func (r *registry) chart(ctx context.Context, tag string) ([]byte, error) {
	text, err := r.get(ctx, "manifests", tag)
	if hasStatus(err, http.StatusNotFound) {
		return nil, errNoTag
	}
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Layers []struct{ MediaType, Digest string }
	}
	if err := json.Unmarshal(text, &manifest); err != nil {
		return nil, fmt.Errorf("the registry's manifest cannot be read: %w", err)
	}
	for _, layer := range manifest.Layers {
		if layer.MediaType != chartType && layer.MediaType != legacyChartType {
			continue
		}
		archive, err := r.get(ctx, "blobs", layer.Digest)
		if err != nil {
			return nil, err
		}
		return archive, verifyDigest(archive, layer.Digest)
	}
	return nil, errors.New("what the registry holds under that name is not a Helm chart: check the address")
}

func (r *registry) get(ctx context.Context, path ...string) ([]byte, error) {
	body, err := r.web.get(ctx, r.base.JoinPath(path...), r.header)
	if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(r.base) {
		r.base.Scheme = "http"
		body, err = r.web.get(ctx, r.base.JoinPath(path...), r.header)
	}
	var status *statusError
	if !errors.As(err, &status) || !strings.HasPrefix(strings.ToLower(status.challenge), "bearer ") {
		return body, err
	}
	if err := r.authorize(ctx, status.challenge); err != nil {
		return nil, err
	}
	return r.web.get(ctx, r.base.JoinPath(path...), r.header)
}

var challengeParameter = regexp.MustCompile(`(\w+)="([^"]*)"`)

// authorize gets an anonymous token from where the registry's challenge points.
func (r *registry) authorize(ctx context.Context, challenge string) error {
	parameters := map[string]string{}
	for _, m := range challengeParameter.FindAllStringSubmatch(challenge, -1) {
		parameters[strings.ToLower(m[1])] = m[2]
	}
	realm, err := url.Parse(parameters["realm"])
	if err != nil {
		return fmt.Errorf("the registry's token service: %w", err)
	}
	query := realm.Query()
	query.Set("scope", cmp.Or(parameters["scope"], "repository:"+r.name+":pull"))
	if service := parameters["service"]; service != "" {
		query.Set("service", service)
	}
	realm.RawQuery = query.Encode()
	text, err := r.web.get(ctx, realm, nil)
	if err != nil {
		return err
	}
	var answer struct {
		Token       string `json:"token"`
		AccessToken string `json:"access_token"`
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return fmt.Errorf("the registry's token cannot be read: %w", err)
	}
	r.header.Set("Authorization", "Bearer "+cmp.Or(answer.Token, answer.AccessToken))
	return nil
}
