package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// expiryMargin is how long before its expiry a token is replaced, so that it does not lapse in flight.
const expiryMargin = 30 * time.Second

type execConfig struct {
	APIVersion string `yaml:"apiVersion"`
	Command    string
	Args       []string
	Env        []struct{ Name, Value string }
}

// execPlugin gets tokens from a kubeconfig's credential plugin.
type execPlugin struct {
	config execConfig
	env    []string

	mu      sync.Mutex
	cached  string
	expires time.Time // Zero when the token does not expire.
}

func newExecPlugin(config execConfig, env []string) *execPlugin {
	if env == nil {
		env = os.Environ()
	}
	env = slices.Clone(env)
	for _, v := range config.Env {
		env = append(env, v.Name+"="+v.Value)
	}
	env = append(env, fmt.Sprintf(
		`KUBERNETES_EXEC_INFO={"apiVersion":%q,"kind":"ExecCredential","spec":{"interactive":false}}`, config.APIVersion))
	return &execPlugin{config: config, env: env}
}

func (p *execPlugin) token(ctx context.Context) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cached != "" && (p.expires.IsZero() || time.Until(p.expires) > expiryMargin) {
		return p.cached, nil
	}
	path, err := lookPath(p.config.Command, p.env)
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, path, p.config.Args...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = p.env, &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", p.config.Command, err, bytes.TrimSpace(stderr.Bytes()))
	}
	var credential struct {
		Status struct {
			Token   string    `json:"token"`
			Expires time.Time `json:"expirationTimestamp"`
		} `json:"status"`
	}
	if json.Unmarshal(out, &credential) != nil || credential.Status.Token == "" {
		return "", fmt.Errorf("%s did not print an ExecCredential with a token", p.config.Command)
	}
	p.cached, p.expires = credential.Status.Token, credential.Status.Expires
	return p.cached, nil
}

// lookPath is exec.LookPath on the PATH in env. Like it, it never runs a program from a relative folder.
func lookPath(command string, env []string) (string, error) {
	if strings.ContainsRune(command, filepath.Separator) {
		return command, nil
	}
	var dirs string
	for _, v := range env {
		if value, ok := strings.CutPrefix(v, "PATH="); ok {
			dirs = value
		}
	}
	for _, dir := range filepath.SplitList(dirs) {
		if path, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the kubeconfig signs in with %q, which is not on PATH: install it", command)
}
