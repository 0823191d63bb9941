package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/internal/base/fixture"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// released is the commit of the first release, whose stacks every later one must take over in place.
const released = "c6e81f6"

// fixReleasedDate is added to the release's package stacks, which has no variable for the date.
const fixReleasedDate = `package stacks

import "time"

func (p Program) OnTheTestsDay() Program {
	p.now = func() time.Time { day, _ := time.Parse(time.DateOnly, "` + fixture.Today + `"); return day }
	return p
}
`

// buildReleased builds the release's command from this repository's history. It takes today's go.mod, so that the SDKs
// are not compiled a second time, and today's EKS plugin for the sandbox, which is the one that the release's users ran.
func (p *project) buildReleased() string {
	p.t.Helper()
	checkout, err := filepath.Abs("..")
	must(p.t, err)
	source := &project{t: p.t, dir: p.t.TempDir(), env: append(slices.Clip(p.env), "GOPROXY=off", "GOWORK=off")}
	source.startProgram("sh", "-ec", `git -C "$0" archive --output="$PWD/source.tar" "$1" || { echo "run git fetch --unshallow" >&2; exit 1; }
		tar -xf source.tar; cp "$0/go.mod" "$0/go.sum" .; eks=internal/sandbox/toolchain/_eks; cp "$0/$eks"/package*.json $eks`, checkout, released).exits(0)
	source.write("stacks/today.go", fixReleasedDate)
	source.write("cmd/keelson/main.go", strings.Replace(source.read("cmd/keelson/main.go"), "stacks.New()", "stacks.New().OnTheTestsDay()", 1))
	binary := filepath.Join(source.dir, "keelson")
	source.build("./cmd/keelson", binary)
	return binary
}

// upByTheRelease has the release's command deploy dev into today's sandbox.
func (p *project) upByTheRelease(flags ...string) {
	p.t.Helper()
	// This starts the sandbox. The release also needs the Kubernetes plugin that pulumi-eks asks for.
	p.inShell("dev", `cd "$PULUMI_HOME/plugins"; cp -R resource-kubernetes-v* resource-kubernetes-v4.15.0`).exits(0)
	p.startProgram(p.buildReleased(), append([]string{"up", "dev", "--sandbox"}, flags...)...).exits(0)
}

// build builds a command of the project with the packages that were compiled for these tests.
func (p *project) build(pkg, binary string) {
	p.t.Helper()
	p.startProgram("go", slices.Concat([]string{"build", "-ldflags=-s -w", "-o", binary}, toolchain.SharedCacheFlags(), []string{pkg})...).exits(0)
}

// deleteHooks returns the names of the delete hooks in the state of dev, by the URN that they are bound to. Pulumi takes
// those from the state, and all others from the program.
func (p *project) deleteHooks() map[string][]string {
	p.t.Helper()
	type resource struct {
		URN           string
		ResourceHooks map[string][]string
	}
	names := map[string][]string{}
	for _, r := range decode[struct {
		Deployment struct{ Resources []resource }
	}](p.t, p.inShell("dev", "pulumi stack export").exits(0)).Deployment.Resources {
		if bound := slices.Concat(r.ResourceHooks["BeforeDelete"], r.ResourceHooks["AfterDelete"]); len(bound) > 0 {
			names[r.URN] = bound
		}
	}
	return names
}

const previewRole = "arn:aws:iam::" + account + ":role/keelson-dev-preview"

// notedAddons are add-ons with a value to edit. Argo CD's has secrets besides.
func notedAddons(note string) string {
	return `addons: {metrics-server: {values: {note: "` + note + `"}},
	argo-cd: {values: {note: "` + note + `", token: {secure: "v1:cipher"}}, repositories: {git: {url: "https://git.example.com/` + note + `", password: {secure: "v1:cipher"}}}}}`
}

// withShop returns the clusters of the stack that the release deploys, with more keys for shop.
func withShop(keys, addons string) string {
	return `clusters: {hub: {version: "1.35"}, shop: {version: "1.35", labels: {tier: web}, ` + keys + `addons: {karpenter: {}, ` + addons + `}}}`
}

func TestDrillsOnAStackOfTheFirstRelease(t *testing.T) {
	p := newSandbox(t)
	p.write("deploy/web/all.yaml", fmt.Sprintf(plainDeployment, "web"))
	p.set("dev", `ci: {github: example/platform}`, `dns: {zone: dev.example.com, certificate: false}`, notedAddons("first"), withShop("", ""),
		`access: {admins: ["`+admin+`"], publicCidrs: [203.0.113.0/24], privateFrom: [10.99.0.0/16]}`,
		`teams: {shop: {repos: ["https://git.example.com/*"], namespaces: [shop]}}`,
		`apps: {web: {team: shop, selector: {tier: web}, type: directory, path: deploy/web}}`)

	var hooks map[string][]string
	p.step("the release deploys it, and this code plans no replacement or deletion", func(t *testing.T) {
		p.upByTheRelease("--timeout", "25m")
		hooks = p.deleteHooks()
		wantChanges(t, p.changes("dev"), []string{"create", "update"})
	})
	tryPullRequests(p)
	tryDrift(p)
	p.step("updates by this code have kept the delete hooks' names", func(t *testing.T) {
		now := p.deleteHooks()
		for urn, names := range hooks {
			if !slices.Equal(now[urn], names) {
				t.Errorf("%s had the hooks %q, and now has %q", urn, names, now[urn])
			}
		}
		if len(hooks) == 0 {
			t.Error("the release's state has no hooks")
		}
	})
	p.step("a replaced cluster comes back whole in one run", func(t *testing.T) { tryReplacing(t, p) })
}
