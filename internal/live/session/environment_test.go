package session

import (
	"testing"

	"github.com/keelson-platform/keelson/internal/base/options"
	"github.com/keelson-platform/keelson/stacks"
)

func TestPulumisVariablesFollowTheSiteAndNotTheShell(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL", "")
	t.Setenv("PULUMI_PARALLEL", "3")
	stack := &stacks.Stack{Name: "dev", Spec: stacks.Spec{Backend: "s3://state?region=eu-west-1", Region: "us-east-1"}}
	elsewhere := Site{Set: map[string]string{"AWS_ENDPOINT_URL": "http://127.0.0.1:1"}, Unset: []string{"PULUMI_PARALLEL"}}
	for want, site := range map[string]Site{"s3://state?region=eu-west-1 3": {}, "s3://state?region=eu-west-1&awssdk=v2 256": elsewhere} {
		if got := site.Variables(stack); got[options.BackendVariable]+" "+got["PULUMI_PARALLEL"] != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
