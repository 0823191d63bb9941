// Package imageref reads and writes references to container images.
package imageref

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
)

// These follow the OCI distribution specification. go-containerregistry accepts more than a kubelet does.
var (
	hostPattern   = regexp.MustCompile(`^([a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?(\.[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?)*|\[[0-9a-fA-F:]+\])(:\d{1,5})?$`)
	pathPattern   = regexp.MustCompile(`^[a-z0-9]+((\.|__?|-+|/)[a-z0-9]+)*$`)
	tagPattern    = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// Ref names an image by tag, by digest or by both. With both, the digest decides.
type Ref struct {
	Repository string // As the user wrote it: Kustomize matches images by that spelling.
	Tag        string
	Digest     string
}

// Parse reads REPOSITORY:TAG, REPOSITORY@DIGEST or REPOSITORY:TAG@DIGEST.
func Parse(text string) (Ref, error) {
	rest, digest, hasDigest := strings.Cut(text, "@")
	if hasDigest && strings.Contains(digest, "/") { // USER:PASSWORD@HOST/PATH, which must not be repeated.
		return Ref{}, errors.New("an image has a slash after its @: write REPOSITORY:TAG without a user or password, and use `docker login`")
	}
	ref, hasTag := Ref{Repository: rest, Digest: digest}, false
	if i := strings.LastIndexAny(rest, ":/"); i >= 0 && rest[i] == ':' {
		ref.Repository, ref.Tag, hasTag = rest[:i], rest[i+1:], true
	}
	repository, err := name.NewRepository(ref.Repository)
	switch {
	case strings.Contains(text, "://"):
		return Ref{}, fmt.Errorf("image %q is a URL: leave out the scheme, as in registry.example.com/shop:1.2.3", text)
	case err != nil || !hostPattern.MatchString(repository.RegistryStr()) || !pathPattern.MatchString(repository.RepositoryStr()) || strings.HasPrefix(text, "/"):
		return Ref{}, fmt.Errorf("image %q has no valid repository: write it in lower case, as in registry.example.com/shop:1.2.3", text)
	case !hasTag && !hasDigest:
		return Ref{}, fmt.Errorf("image %q has no tag: add one, as in %s:1.2.3, or a digest", text, text)
	case hasTag && !tagPattern.MatchString(ref.Tag):
		return Ref{}, fmt.Errorf("image %q has no valid tag: use 1 to 128 letters, digits, underscores, dots and dashes, not starting with a dot or dash", text)
	case hasDigest && !IsDigest(digest):
		return Ref{}, fmt.Errorf("image %q has no valid digest: %s", text, DigestForm)
	}
	return ref, nil
}

// IsDigest reports whether a text is a whole digest.
func IsDigest(text string) bool { return digestPattern.MatchString(text) }

// DigestForm is the fix for a text that is no digest.
const DigestForm = "write sha256: and 64 lower-case hexadecimal digits"

// String returns the text that Parse read.
func (r Ref) String() string {
	text := r.Repository
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}
