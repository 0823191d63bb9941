package engine

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

// runWithShims runs a script whose real aws and kubectl note their calls, and fail while NAME.broken exists.
func runWithShims(t *testing.T, script string, kubeconfigs ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "it's $here")
	const program = `#!/bin/sh
printf '[%s]' "$@" >>"$0.calls"
[ -e "$0.broken" ] && exit 3
echo "${0##*/} answers $1"`
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"aws", "kubectl"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(program), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	shims, err := newShims(t.Context(), kubeconfigs)
	if err != nil {
		t.Fatal(err)
	}
	defer shims.remove()
	cmd := exec.Command("sh", "-c", script, shims.dir)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), shims.env...)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return string(printed)
}

func TestAVersionIsAskedForOnceAndAllOtherCallsArePassedOn(t *testing.T) {
	got := runWithShims(t, `touch aws.broken; aws --version; echo $?; rm aws.broken; aws --version; aws --version; aws eks "a b"; cat aws.calls
		for i in 1 2; do kubectl version --client=true --output=json; done; cat kubectl.calls`)
	const want = "3\naws answers --version\naws answers --version\naws answers eks\n[--version][--version][eks][a b]" +
		"kubectl answers version\nkubectl answers version\n[version][--client=true][--output=json]"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATokenIsHandedOutOnlyWhereTheCLIWouldMakeTheSame(t *testing.T) {
	kube.SignWith(func(_ context.Context, region, cluster string) (*oauth2.Token, error) {
		life := map[string]time.Duration{"shop": 14 * time.Minute, "expiring": 6 * time.Minute}[cluster]
		return &oauth2.Token{AccessToken: region + "/" + cluster, Expiry: time.Now().Add(life)}, nil
	})
	t.Setenv("KUBERNETES_EXEC_INFO", `{"apiVersion":"client.authentication.k8s.io/v1beta1"}`)
	const shop, signed, passedOn = "aws eks get-token --cluster-name shop --region eu-west-1 --output json", `"token":"eu-west-1/shop"`, "aws answers eks"
	for script, want := range map[string]string{
		shop:                          signed,
		shop + " --role-arn other":    passedOn,
		"AWS_PROFILE=other " + shop:   passedOn,
		"AWS_ACCESS_KEY_ID=k " + shop: passedOn,
		`KUBERNETES_EXEC_INFO='{"apiVersion":"client.authentication.k8s.io/v1"}' ` + shop: passedOn,
		`touch -t 202001010000 "$0"/aws\ *; ` + shop:                                      passedOn,
		strings.Replace(shop, "shop", "expiring", 1):                                      passedOn,
		strings.Replace(shop, "eu-west-1", "us-east-1", 1):                                passedOn,
	} {
		got := runWithShims(t, script, "{}", kubeconfig.EKS{Name: "shop", Region: "eu-west-1"}.String(), kubeconfig.EKS{Name: "expiring", Region: "eu-west-1"}.String())
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %s", script, got, want)
		}
	}
}
