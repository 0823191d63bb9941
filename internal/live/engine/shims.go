package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/client/kube"
)

// shim stands in for the AWS CLI and for kubectl, which Pulumi's plugins would start several times for each cluster.
// pulumi-eks asks both for their versions, and each Kubernetes provider asks the AWS CLI for a token. The shim asks for
// a version only once, and has tokens at hand for five minutes. It passes all other calls on.
//
// It takes itself off PATH, where a version manager's program would find it again.
const shim = `#!/bin/sh
PATH=$KEELSON_OWN_PATH
case "$*" in
--version | "version --client=true --output=json")
	if [ ! -s "$0.version" ]; then
		"${0##*/}" "$@" >"$0.$$" || exit
		mv "$0.$$" "$0.version"
	fi
	exec cat "$0.version" ;;
"eks get-token --cluster-name $4 --region $6 --output json")
	# A kubeconfig of an extension's may ask for another identity, or for another format.
	case "$KUBERNETES_EXEC_INFO ` + identity + `" in *v1beta1*" $KEELSON_SIGNER")
		[ -z "$(find "$0 $6 $4" -mmin -5 2>/dev/null)" ] || exec cat "$0 $6 $4"
	esac
esac
exec "${0##*/}" "$@"
`

// identity holds the variables by which the AWS CLI chooses its credentials, apart from the secret ones.
const identity = "$AWS_PROFILE,$AWS_DEFAULT_PROFILE,$AWS_ACCESS_KEY_ID,$AWS_ROLE_ARN,$AWS_WEB_IDENTITY_TOKEN_FILE,$AWS_CONFIG_FILE,$AWS_SHARED_CREDENTIALS_FILE"

// shortestToken outlasts the five minutes for which the shim hands a token out.
const shortestToken = 7 * time.Minute

// shims are a private folder that holds the shim under both names, and what it answers with.
type shims struct {
	dir string
	// env puts the folder first on PATH.
	env    []string
	asking sync.WaitGroup
}

// newShims writes the folder, with tokens for the clusters of these kubeconfigs.
func newShims(ctx context.Context, kubeconfigs []string) (*shims, error) {
	files := map[string][]byte{"aws": []byte(shim), "kubectl": []byte(shim)}
	for _, text := range kubeconfigs {
		// Without a token from here, the AWS CLI makes one, or says why it cannot.
		if token, err := kube.Sign(ctx, text); err == nil && time.Until(token.Expiry) > shortestToken {
			cluster := kubeconfig.Parse(text)
			files["aws "+cluster.Region+" "+cluster.Name] = execCredential(token.AccessToken, token.Expiry)
		}
	}
	dir, err := os.MkdirTemp("", "keelson-shims-")
	if err != nil {
		return nil, fmt.Errorf("make a folder for the stand-ins of aws and kubectl: %w", err)
	}
	s := &shims{}
	s.dir, err = filepath.Abs(dir)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o700))
	}
	if err != nil {
		return nil, fmt.Errorf("write the stand-ins of aws and kubectl: %w", errors.Join(err, os.RemoveAll(dir)))
	}
	path := os.Getenv("PATH")
	s.env = []string{
		"KEELSON_OWN_PATH=" + path, "PATH=" + s.dir + string(filepath.ListSeparator) + path,
		"KEELSON_SIGNER=" + os.ExpandEnv(identity),
	}
	return s, nil
}

// askVersions has both versions ready by the time that pulumi-eks asks, since it does nothing else while it waits.
func (s *shims) askVersions(ctx context.Context) {
	s.asking.Go(func() {
		ask := exec.CommandContext(ctx, "/bin/sh", "-c", "aws --version; kubectl version --client=true --output=json")
		ask.Env = append(os.Environ(), s.env...)
		_ = ask.Run() // pulumi-eks asks again, and reports the failure.
	})
}

func (s *shims) remove() {
	s.asking.Wait()
	_ = os.RemoveAll(s.dir) // A token that is left expires within minutes.
}

// execCredential returns a token as client-go reads it from a credential plugin.
func execCredential(token string, expiry time.Time) []byte {
	type status struct {
		Token  string `json:"token"`
		Expiry string `json:"expirationTimestamp"`
	}
	encoded, _ := json.Marshal(struct { //nolint:errchkjson // Only strings are in it.
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Status     status `json:"status"`
	}{"client.authentication.k8s.io/v1beta1", "ExecCredential", status{token, expiry.UTC().Format(time.RFC3339)}})
	return encoded
}
