package options

import (
	"maps"
	"reflect"
	"strings"
	"testing"
	"time"
)

func TestTheEnvironmentIsReadIntoTypes(t *testing.T) {
	want := Options{
		Backend: "s3://b", Charts: "charts", ChartMirror: "https://mirror", GitOpsRepo: "https://repo", AppsLocalOnly: true, ImagesLoopbackOnly: true,
		Wait: 90 * time.Second, RemoveAddons: []string{"karpenter", "kyverno"}, Today: time.Date(2027, time.March, 31, 0, 0, 0, 0, time.UTC),
		AllowDelete: []string{"vpc"}, InstallBeside: []string{"redis"}, IdentityWait: time.Minute, SkipUpgradeChecks: []string{"shop/health"},
	}
	variables := map[string]string{
		BackendVariable: "s3://b", ChartsVariable: "charts", WaitVariable: "1m30s", RemoveAddonsVariable: "karpenter, kyverno,", TodayVariable: "2027-03-31",
		AllowDeleteVariable: "vpc", InstallBesideVariable: "redis", SkipUpgradeChecksVariable: "shop/health",
	}
	maps.Copy(variables, want.Redirects())
	for name, value := range variables {
		t.Setenv(name, value)
	}
	if got, err := FromEnv(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestABadVariableIsNamedWithItsFix(t *testing.T) {
	for name, fix := range map[string]string{WaitVariable: "like 45m", IdentityWaitVariable: "like 45s", TodayVariable: "like 2027-03-31"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "45")
			if _, err := FromEnv(); err == nil || !strings.HasPrefix(err.Error(), name+` is "45"`) || !strings.HasSuffix(err.Error(), fix) {
				t.Errorf("got %v", err)
			}
		})
	}
}
