package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"golang.org/x/sync/errgroup"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/proc"
)

func TestMain(m *testing.M) {
	MaybeServe()
	os.Exit(m.Run())
}

const (
	account = "111111111111"
	region  = "us-east-1"
	roles   = "arn:aws:iam::" + account + ":role/"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func openIn(t *testing.T, dir string) *Sandbox {
	t.Helper()
	t.Setenv("KEELSON_SANDBOX_DIR", dir)
	s, err := Open(".")
	check(t, err)
	return s
}

// started returns a sandbox that two callers have started at once.
func started(t *testing.T) *Sandbox {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the sandbox's servers")
	}
	s := openIn(t, t.TempDir())
	t.Cleanup(func() { check(t, s.Down(context.Background())) })
	var starts errgroup.Group
	for range 2 {
		starts.Go(func() error { return s.StartServers(t.Context(), t.Output()) })
	}
	check(t, starts.Wait())
	return s
}

func statusOf(t *testing.T, s *Sandbox) Status {
	t.Helper()
	status, err := s.Status(t.Context())
	check(t, err)
	return status
}

// remember records processes outside the sandbox's state, and returns a function that lists those still alive.
func remember(t *testing.T, processes []proc.Info) func() []proc.Info {
	t.Helper()
	group := proc.Group{Dir: t.TempDir()}
	for _, p := range processes {
		check(t, group.Record(p.Name, p.PID))
	}
	return func() []proc.Info {
		alive, err := group.Running()
		check(t, err)
		return alive
	}
}

// callEKS signs a request with the credentials in env.
func callEKS(t *testing.T, env Env, method, path, body string, out any) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, env.Set["AWS_ENDPOINT_URL"]+path, strings.NewReader(body))
	check(t, err)
	req.Header.Set("Content-Type", "application/json")
	credentials := aws.Credentials{
		AccessKeyID: env.Set["AWS_ACCESS_KEY_ID"], SecretAccessKey: env.Set["AWS_SECRET_ACCESS_KEY"], SessionToken: env.Set["AWS_SESSION_TOKEN"],
	}
	sum := sha256.Sum256([]byte(body))
	check(t, v4.NewSigner().SignHTTP(t.Context(), credentials, req, hex.EncodeToString(sum[:]), "eks", region, time.Now()))
	resp, err := controlClient.Do(req)
	check(t, err)
	answer, err := io.ReadAll(resp.Body)
	check(t, errors.Join(err, resp.Body.Close()))
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s: %s", method, path, resp.Status, answer)
	}
	if out != nil {
		check(t, json.Unmarshal(answer, out))
	}
}

func TestAccessEntriesDecideWhoGetsInAndDownLeavesNothing(t *testing.T) {
	s, ctx := started(t), t.Context()
	envOf := func(role string) Env {
		env, err := s.Env(ctx, roles+role, region)
		check(t, err)
		return env
	}
	deployer := envOf("deployer")
	callEKS(t, deployer, "POST", "/clusters", createCluster(t, s, deployer), nil)
	var described struct {
		Cluster struct {
			Status, Endpoint     string
			CertificateAuthority struct{ Data []byte }
		}
	}
	eventually(t, "the cluster is created", func() bool {
		callEKS(t, deployer, "GET", "/clusters/hub", "", &described)
		return described.Cluster.Status != "CREATING"
	})
	clientOf := func(role string) *kube.Client {
		var env []map[string]string
		for name, value := range envOf(role).Set {
			env = append(env, map[string]string{"name": name, "value": value})
		}
		encoded, err := json.Marshal(env)
		check(t, err)
		client, err := kube.Connect(fmt.Sprintf(`current-context: x
contexts: [{name: x, context: {cluster: x, user: x}}]
clusters: [{name: x, cluster: {server: %q, certificate-authority-data: %q}}]
users: [{name: x, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: %q, args: [eks, get-token, --cluster-name, hub], env: %s}}}]`,
			described.Cluster.Endpoint, base64.StdEncoding.EncodeToString(described.Cluster.CertificateAuthority.Data), s.Tools().Path("aws"), encoded))
		check(t, err)
		return client
	}
	admin, stranger := clientOf("admin"), clientOf("stranger")
	entry := "/clusters/hub/access-entries/" + url.QueryEscape(roles+"admin")
	callEKS(t, deployer, "POST", "/clusters/hub/access-entries", `{"principalArn": "`+roles+`admin"}`, nil)
	callEKS(t, deployer, "POST", entry+"/access-policies",
		`{"policyArn": "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy", "accessScope": {"type": "cluster"}}`, nil)

	check(t, admin.Get(ctx, kube.Namespaces.Named("default"), nil))
	if err := stranger.Get(ctx, kube.Namespaces.Named("default"), nil); !kube.IsUnauthorized(err) {
		t.Errorf("a role without an access entry got %v", err)
	}
	callEKS(t, deployer, "DELETE", entry, "", nil)
	eventually(t, "the revoked role is refused", func() bool { return kube.IsUnauthorized(admin.Get(ctx, kube.Namespaces.Named("default"), nil)) })

	kubeconfig, err := s.Kubeconfig(ctx, cloud.ClusterID{Account: account, Region: region, Name: "hub"})
	check(t, err)
	own, err := kube.Connect(string(kubeconfig))
	check(t, err)
	check(t, own.Get(ctx, kube.Namespaces.Named("default"), nil))

	status := statusOf(t, s)
	alive := remember(t, status.Processes)
	if len(status.Clusters) != 1 || len(alive()) != 5 {
		t.Errorf("want one cluster, and the daemon, moto, etcd, an API server and a controller manager; got %+v", status)
	}
	check(t, s.Down(ctx))
	if left := alive(); len(left) > 0 {
		t.Errorf("Down left %v", left)
	}
	if _, err := os.Stat(s.Dir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Down left the state folder: %v", err)
	}
}

func awsCLI(t *testing.T, s *Sandbox, env Env, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), s.Tools().Path("aws"), append(args, "--output=json")...)
	cmd.Env, cmd.Stderr = env.Apply(os.Environ()), t.Output()
	out, err := cmd.Output()
	check(t, err)
	return string(out)
}

// createCluster makes what a cluster needs, and returns the request that creates it.
func createCluster(t *testing.T, s *Sandbox, env Env) string {
	t.Helper()
	role := awsCLI(t, s, env, "iam", "create-role", "--role-name=cluster", "--query=Role.Arn", "--assume-role-policy-document="+
		`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"Service": "eks.amazonaws.com"}, "Action": "sts:AssumeRole"}]}`)
	subnets := awsCLI(t, s, env, "ec2", "describe-subnets", "--query=Subnets[:2].SubnetId")
	return `{"name": "hub", "roleArn": ` + role + `, "resourcesVpcConfig": {"subnetIds": ` + subnets + `},
		"accessConfig": {"authenticationMode": "API", "bootstrapClusterCreatorAdminPermissions": false}}`
}

func TestStartRecoversFromAKilledDaemon(t *testing.T) {
	s := started(t)
	before := statusOf(t, s).Processes
	alive := remember(t, before)
	for _, p := range before {
		if p.Name == daemonName {
			check(t, syscall.Kill(p.PID, syscall.SIGKILL))
		}
	}
	eventually(t, "the sandbox shows as not running", func() bool {
		status, err := s.Status(t.Context())
		return err == nil && !status.Running
	})
	var progress strings.Builder
	check(t, s.StartServers(t.Context(), &progress))
	if !statusOf(t, s).Running || len(alive()) > 0 || !strings.Contains(progress.String(), "are gone") {
		t.Errorf("status %+v, old processes %v, progress %q", statusOf(t, s), alive(), progress.String())
	}
}
