// Package langhost is a minimal Go language host for plain pulumi, on a machine that lacks Pulumi's own. It builds the
// project's main package and runs it. It installs no plugins, and knows none of the runtime's options.
package langhost

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/constant"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

// interruptPatience is how long a program has to end after an interrupt.
const interruptPatience = 5 * time.Second

type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	// engine is the address of Pulumi's engine, and binary the path that the program is built to.
	engine, binary string
}

// Serve answers Pulumi on loopback until ctx ends, or Pulumi does. It first prints its port, which is how Pulumi finds it.
// The program is kept at the path binary, so that Go links it again only when it has changed.
func Serve(ctx context.Context, engine, binary string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("listen for Pulumi: %w", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := rpcutil.Healthcheck(ctx, engine, time.Minute, stop); err != nil {
		return fmt.Errorf("watch Pulumi's engine: %w", err)
	}
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, &host{engine: engine, binary: binary})
	defer context.AfterFunc(ctx, server.Stop)()
	if _, err := fmt.Println(listener.Addr().(*net.TCPAddr).Port); err != nil {
		return fmt.Errorf("tell Pulumi the port: %w", err)
	}
	return server.Serve(listener)
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

// GetRequiredPackages names none, since the sandbox has put the plugins in place.
func (*host) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

// Run builds and runs the program. Pulumi shows what it prints.
func (h *host) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	build := exec.CommandContext(ctx, "go", slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", h.binary}, toolchain.SharedCacheFlags())...)
	build.Dir = req.GetInfo().GetProgramDirectory()
	if out, err := build.CombinedOutput(); err != nil {
		return &pulumirpc.RunResponse{Error: fmt.Sprintf("go build: %v\n%s", err, out)}, nil
	}
	env, err := h.environment(req)
	if err != nil {
		return nil, err
	}
	program := exec.CommandContext(ctx, h.binary)
	program.Dir, program.Env, program.Stdout, program.Stderr = req.GetPwd(), append(os.Environ(), env...), os.Stdout, os.Stderr
	program.Cancel, program.WaitDelay = func() error { return program.Process.Signal(os.Interrupt) }, interruptPatience
	switch err := program.Run(); {
	case err == nil:
		return &pulumirpc.RunResponse{}, nil
	case program.ProcessState.ExitCode() == constant.ExitStatusLoggedError: // it has told the engine why
		return &pulumirpc.RunResponse{Bail: true}, nil
	default:
		return &pulumirpc.RunResponse{Error: "the program ended with " + err.Error()}, nil
	}
}

// environment returns the variables from which pulumi.Run learns of its run.
func (h *host) environment(req *pulumirpc.RunRequest) ([]string, error) {
	config, configErr := json.Marshal(req.GetConfig())
	secretKeys, keysErr := json.Marshal(req.GetConfigSecretKeys())
	if err := errors.Join(configErr, keysErr); err != nil {
		return nil, fmt.Errorf("encode the stack's configuration: %w", err)
	}
	return []string{
		pulumi.EnvEngine + "=" + h.engine,
		pulumi.EnvMonitor + "=" + req.GetMonitorAddress(),
		pulumi.EnvOrganization + "=" + req.GetOrganization(),
		pulumi.EnvProject + "=" + req.GetProject(),
		pulumi.EnvStack + "=" + req.GetStack(),
		pulumi.EnvPulumiRootDirectory + "=" + req.GetInfo().GetRootDirectory(),
		pulumi.EnvConfig + "=" + string(config),
		pulumi.EnvConfigSecretKeys + "=" + string(secretKeys),
		pulumi.EnvDryRun + "=" + strconv.FormatBool(req.GetDryRun()),
		pulumi.EnvParallel + "=" + fmt.Sprint(req.GetParallel()),
	}, nil
}
