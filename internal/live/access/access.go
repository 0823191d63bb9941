// Package access lets people into a stack's clusters and its Argo CD. It asks EKS where they are, and so needs neither
// Pulumi nor the state.
package access

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/keelson-platform/keelson/internal/base/kubeconfig"
	"github.com/keelson-platform/keelson/internal/client/awscli"
	"github.com/keelson-platform/keelson/stacks"
)

// parallelCalls bounds how many AWS CLIs run at once.
const parallelCalls = 8

var errNotThere = errors.New("EKS has no endpoint for it yet")

// Signer says how a kubeconfig gets its tokens.
type Signer struct {
	// Command is the AWS CLI.
	Command string
	// Profile is the AWS profile to use, and RoleARN a role to assume with it. Either may be empty.
	Profile, RoleARN string
}

// Contexts returns a kubeconfig with the context PREFIX.KEY for each of a stack's clusters, and the keys of those that
// do not exist yet. It has no current context, so that it never changes where a plain kubectl goes.
func Contexts(ctx context.Context, stack *stacks.Stack, prefix string, signer Signer) (config *api.Config, missing []string, err error) {
	found := make([]kubeconfig.EKS, len(stack.Clusters))
	var workers errgroup.Group
	workers.SetLimit(parallelCalls)
	for i, c := range stack.Clusters {
		workers.Go(func() (err error) {
			if found[i], err = locate(ctx, nil, stack.Spec.Region, c.Name); errors.Is(err, errNotThere) {
				return nil
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, nil, err
	}
	config = api.NewConfig()
	for i, c := range stack.Clusters {
		if found[i].Endpoint == "" {
			missing = append(missing, c.FileKey)
		} else if err := signer.add(config, prefix+"."+c.FileKey, found[i]); err != nil {
			return nil, nil, err
		}
	}
	return config, missing, nil
}

// locate asks EKS for a cluster. The variables in env may give the AWS CLI other credentials.
func locate(ctx context.Context, env []string, region, name string) (kubeconfig.EKS, error) {
	var found struct {
		Cluster struct {
			Endpoint             string
			CertificateAuthority struct{ Data string }
		}
	}
	answer, err := awscli.Run(ctx, env, "eks describe-cluster", "--name", name, "--region", region, "--output", "json")
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	if awscli.Code(err) == "ResourceNotFoundException" || err == nil && found.Cluster.Endpoint == "" {
		err = errNotThere
	}
	if err != nil {
		return kubeconfig.EKS{}, fmt.Errorf("find the cluster %s: %w", name, err)
	}
	return kubeconfig.EKS{Name: name, Region: region, Endpoint: found.Cluster.Endpoint, CA: found.Cluster.CertificateAuthority.Data}, nil
}

// add gives a kubeconfig a context, with a cluster and a user of the same name.
func (s Signer) add(config *api.Config, name string, cluster kubeconfig.EKS) error {
	cluster.RoleARN = s.RoleARN
	one, err := clientcmd.Load([]byte(cluster.String()))
	if err != nil {
		return fmt.Errorf("describe the cluster %s: %w", cluster.Name, err)
	}
	user := one.AuthInfos[cluster.Name]
	user.Exec.Command = s.Command
	if s.Profile != "" {
		user.Exec.Env = []api.ExecEnvVar{{Name: "AWS_PROFILE", Value: s.Profile}}
	}
	config.Clusters[name], config.AuthInfos[name] = one.Clusters[cluster.Name], user
	config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
	return nil
}
