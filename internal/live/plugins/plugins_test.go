package plugins

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// versioned is a plugin that knows nothing but its version.
type versioned struct {
	pulumirpc.UnimplementedResourceProviderServer
	version string
}

func (v versioned) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{Version: v.version}, nil
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)); err != nil {
		t.Fatal(err)
	}
}

func install(t *testing.T, dir, version string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	pulumirpc.RegisterResourceProviderServer(server, versioned{version: version})
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	write(t, filepath.Join(dir, "pulumi-resource-eks"), fmt.Sprintf("#!/bin/sh\necho %d\n", listener.Addr().(*net.TCPAddr).Port))
}

func TestThePluginThatPulumiWouldRunMustBeThePinnedOne(t *testing.T) {
	all, err := pinned()
	if err != nil || len(all) != 3 {
		t.Fatal(all, err)
	}
	pin := all[1].Pinned
	if goMod, _ := os.ReadFile("../../../go.mod"); !strings.Contains(string(goMod), "pulumi-eks/sdk/v2 v"+pin+"\n") {
		t.Fatalf("go.mod does not pin %q", pin)
	}
	for name, c := range map[string]struct{ onPath, inProject, variable, want string }{
		"none installed":      {},
		"the same on PATH":    {onPath: "v" + pin},
		"a newer one on PATH": {onPath: "9.0.0", want: `is version "9.0.0", and the program pins ` + pin + ": take it off PATH"},
		"PATH is ignored":     {onPath: "9.0.0", variable: "PULUMI_IGNORE_AMBIENT_PLUGINS"},
		"one in Pulumi.yaml":  {onPath: pin, inProject: "1.0.0", want: "remove it from plugins.providers"},
		"no downloads":        {variable: "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", want: "pulumi plugin install resource eks " + pin},
	} {
		t.Run(name, func(t *testing.T) {
			dir, project := t.TempDir(), "name: keelson\nruntime: go\n"
			t.Setenv("PULUMI_HOME", filepath.Join(dir, "home"))
			t.Setenv("PATH", filepath.Join(dir, "bin"))
			t.Setenv(cmp.Or(c.variable, "UNUSED"), "true")
			if c.onPath != "" {
				install(t, filepath.Join(dir, "bin"), c.onPath)
			}
			if c.inProject != "" {
				install(t, filepath.Join(dir, "own"), c.inProject)
				project += "plugins: {providers: [{name: eks, path: own}]}\n"
			}
			write(t, filepath.Join(dir, "Pulumi.yaml"), project)
			if err := Check(t.Context(), dir); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestAPluginThatDoesNotAnswerIsNotPassed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pulumi-resource-eks")
	write(t, path, "#!/bin/sh\necho usage\n")
	if err := (Plugin{Name: "eks", Path: path}).Verify(t.Context()); err == nil || !strings.Contains(err.Error(), "does not tell its version") {
		t.Error(err)
	}
}
