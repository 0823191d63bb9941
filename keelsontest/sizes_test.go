package keelsontest_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/offline/plan"
	"github.com/keelson-platform/keelson/keelsontest"
	"github.com/keelson-platform/keelson/stacks"
)

func TestCheckRefusesAnExtensionsObjectThatKubernetesCannotStore(t *testing.T) {
	stack, err := extended(func(_ *pulumi.Context, p *stacks.Platform, _ *own) error {
		settings := object("v1", "ConfigMap", "orders", "a")
		settings["data"] = addon.Values{"vpc": p.Network.VPCID, "big": pulumi.String(strings.Repeat("x", 1100<<10))}
		return errorOf(p.Apply("hub", settings))
	}).Load(keelsontest.Project(t, "dev", "extensions: {own: {}}"), "dev")
	if err != nil {
		t.Fatal(err)
	}
	if problems := plan.Check(stack); len(problems) != 1 || !strings.Contains(problems[0].Message, "ConfigMap/orders/a to hub: it has 1100 KiB of data") {
		t.Errorf("the problems are %q", problems)
	}
}
