package kube

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"golang.org/x/oauth2"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"

	"github.com/keelson-platform/keelson/internal/client/awscli"
)

// tokenTimeout bounds one run of the AWS CLI, which may wait on STS or on a credential process.
const tokenTimeout = time.Minute

// signIn settles how a kubeconfig's credential plugin is run. client-go's own runner has no time limit, and leaves the
// plugin's complaint out of its error. So Keelson runs the AWS CLI itself, and client-go keeps and renews the token.
func signIn(config *rest.Config) {
	plugin := config.ExecProvider
	if plugin == nil {
		return
	}
	if plugin.Command != "aws" || len(plugin.Env) > 0 || len(plugin.Args) < 2 || !slices.Equal(plugin.Args[:2], []string{"eks", "get-token"}) {
		plugin.InteractiveMode = api.NeverExecInteractiveMode // standard input belongs to the command's question
		return
	}
	config.ExecProvider = nil
	config.Wrap(transport.ResettableTokenSourceWrapTransport(transport.NewCachedTokenSource(eksTokens(plugin.Args[2:]))))
}

// eksTokens holds the flags of aws eks get-token.
type eksTokens []string

func (flags eksTokens) Token() (*oauth2.Token, error) {
	ctx, cancel := context.WithTimeout(context.Background(), tokenTimeout)
	defer cancel()
	printed, err := awscli.Run(ctx, nil, "eks get-token", flags...)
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
