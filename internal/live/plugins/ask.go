package plugins

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

const patience = time.Minute

// askVersion speaks to a plugin as Pulumi does, since plugins have no flag for it in common: the plugin gets the
// engine's address, and prints the port on which it serves.
func askVersion(ctx context.Context, path string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	engine := grpc.NewServer()
	go func() { _ = engine.Serve(listener) }() // until Stop
	defer engine.Stop()

	cmd := exec.CommandContext(ctx, path, listener.Addr().String())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // some start processes of their own
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	defer func() {
		cancel()
		_ = cmd.Wait() // it was killed
	}()
	line, _ := bufio.NewReader(out).ReadString('\n')
	port, err := strconv.ParseUint(strings.TrimSpace(line), 10, 16)
	if err != nil {
		return "", fmt.Errorf("it printed %.40q in place of a port", line)
	}
	connection, err := grpc.NewClient(fmt.Sprintf("127.0.0.1:%d", port), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	info, err := pulumirpc.NewResourceProviderClient(connection).GetPluginInfo(ctx, &emptypb.Empty{})
	return info.GetVersion(), err
}
