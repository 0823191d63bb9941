package kube

import (
	"encoding/base64"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

type kubeconfigFile struct {
	CurrentContext string `yaml:"current-context"`
	Contexts       []struct {
		Name    string
		Context kubeconfigContext
	}
	Clusters []struct {
		Name    string
		Cluster struct {
			Server string
			CAData string `yaml:"certificate-authority-data"`
		}
	}
	Users []struct {
		Name string
		User struct {
			Token string
			Exec  *execConfig
		}
	}
}

type kubeconfigContext struct{ Cluster, User string }

// FromKubeconfig returns a client for the current, or only, context of a kubeconfig in JSON or YAML.
//
// The user signs in with a token or an exec plugin. The plugin runs with env and is looked up on env's PATH;
// a nil env means this process's. Its token is kept until shortly before it expires.
func FromKubeconfig(kubeconfig []byte, env []string) (*Client, error) {
	var file kubeconfigFile
	if err := yaml.Unmarshal(kubeconfig, &file); err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	current, err := file.context()
	if err != nil {
		return nil, err
	}
	var cfg Config
	for _, c := range file.Clusters {
		if c.Name == current.Cluster {
			cfg.Server = c.Cluster.Server
			if cfg.CA, err = base64.StdEncoding.DecodeString(c.Cluster.CAData); err != nil {
				return nil, fmt.Errorf("the kubeconfig's certificate-authority-data is not base64: %w", err)
			}
		}
	}
	if cfg.Server == "" {
		return nil, fmt.Errorf("the kubeconfig has no server for cluster %q", current.Cluster)
	}
	for _, u := range file.Users {
		switch {
		case u.Name != current.User:
		case u.User.Token != "":
			cfg.Token = StaticToken(u.User.Token)
		case u.User.Exec != nil:
			cfg.Token = newExecPlugin(*u.User.Exec, env).token
		}
	}
	if cfg.Token == nil {
		return nil, fmt.Errorf("the kubeconfig's user %q needs a token or an exec plugin", current.User)
	}
	return New(cfg)
}

func (f kubeconfigFile) context() (kubeconfigContext, error) {
	if f.CurrentContext == "" {
		if len(f.Contexts) != 1 {
			return kubeconfigContext{}, errors.New("the kubeconfig needs exactly one context, or a current-context")
		}
		return f.Contexts[0].Context, nil
	}
	for _, c := range f.Contexts {
		if c.Name == f.CurrentContext {
			return c.Context, nil
		}
	}
	return kubeconfigContext{}, fmt.Errorf("the kubeconfig lacks its current-context %q", f.CurrentContext)
}
