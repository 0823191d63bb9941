package kube

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/client/awscli"
)

// tokenTimeout bounds one run of the AWS CLI, which may wait on STS or on a credential process.
const tokenTimeout = time.Minute

// Signer makes the token for an EKS cluster, with the credentials that the AWS CLI would take.
type Signer func(ctx context.Context, region, cluster string) (*oauth2.Token, error)

var signer atomic.Pointer[Signer]

// SignWith spares this process a run of the AWS CLI for each cluster.
func SignWith(s Signer) { signer.Store(&s) }

var errNoSigner = errors.New("only the AWS CLI can sign in with this kubeconfig")

// Sign returns a token from this process's Signer. It fails without one, and for a kubeconfig that Keelson has not
// written or that assumes a role.
func Sign(ctx context.Context, text string) (*oauth2.Token, error) {
	sign, cluster := signer.Load(), kubeconfig.Parse(text)
	if sign == nil || cluster.RoleARN != "" || cluster.String() != text {
		return nil, errNoSigner
	}
	return (*sign)(ctx, cluster.Region, cluster.Name)
}

// signIn settles how a kubeconfig's credential plugin is run. client-go's own runner has no time limit, and leaves the
// plugin's complaint out of its error. So Keelson signs or runs the AWS CLI itself, and client-go keeps and renews the token.
func signIn(config *rest.Config, text string) {
	plugin := config.ExecProvider
	if plugin == nil {
		return
	}
	if plugin.Command != "aws" || len(plugin.Env) > 0 || len(plugin.Args) < 2 || !slices.Equal(plugin.Args[:2], []string{"eks", "get-token"}) {
		plugin.InteractiveMode = api.NeverExecInteractiveMode // standard input belongs to the command's question
		return
	}
	config.ExecProvider = nil
	config.Wrap(transport.ResettableTokenSourceWrapTransport(transport.NewCachedTokenSource(eksTokens{text, plugin.Args[2:]})))
}

// eksTokens holds a kubeconfig, and its flags for aws eks get-token.
type eksTokens struct {
	kubeconfig string
	flags      []string
}

func (e eksTokens) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	if token, err := Sign(ctx, e.kubeconfig); !errors.Is(err, errNoSigner) {
		return token, err
	}
	printed, err := awscli.Run(ctx, nil, "eks get-token", e.flags...)
	if err != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	var credential struct {
		Status struct {
			Token               string
			ExpirationTimestamp time.Time
		}
	}
	if json.Unmarshal(printed, &credential) != nil || credential.Status.Token == "" { // the decoder's error may quote the token
		return nil, errors.New("aws eks get-token did not print a token")
	}
	return &oauth2.Token{AccessToken: credential.Status.Token, Expiry: credential.Status.ExpirationTimestamp}, nil
}
