package keelsontest_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/keelsontest"
	"github.com/keelson-platform/keelson/stacks"
)

// recorder keeps the failures that the kit reports.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func (r *recorder) Fatal(args ...any) { r.Fatalf("%s", fmt.Sprint(args...)) }

func (r *recorder) during(assertions func()) string {
	r.failures = nil
	done := make(chan struct{})
	go func() {
		defer close(done)
		assertions()
	}()
	<-done
	return strings.Join(r.failures, "\n")
}

func TestAssertionsFailAndSayWhy(t *testing.T) {
	r := &recorder{TB: t}
	dir := keelsontest.Project(t, "dev", "addons: {cert-manager: {email: a@example.com}, metrics-server: {}}")
	broken := keelsontest.Project(t, "dev", "region: moon")
	var p *keelsontest.Result
	var vpc, subnet, other *keelsontest.Resource
	if failures := r.during(func() {
		p = keelsontest.Plan(r, stacks.New(), dir, "dev")
		vpc, subnet, other = p.Find("Vpc", "network"), p.Find("aws:ec2/subnet:Subnet", "private-a"), p.Find("Subnet", "network/private-b")
		p.WantOrder(vpc, subnet, p.Find("NodeGroup", "hub/system"), p.Find("Release", "hub/cert-manager/release"))
		p.WantStepOrder("hub", "cert-manager/crds", "cert-manager/objects")
		p.WantCount("Vpc", 1)
		subnet.Want("tags.kubernetes.io/role/internal-elb", "1")
		p.Find("aws:iam/role:Role", "hub/node").Want("assumeRolePolicy.Statement.0.Action", []string{"sts:AssumeRole"})
		p.Values("shop", "metrics-server").Want("replicas", 1)
		p.Object("shop", "cert-manager", "ClusterIssuer", "letsencrypt-production").Want("spec.acme.email", "a@example.com")
		keelsontest.WantRefusal(r, stacks.New(), broken, "dev", "keelson:region", "moon")
	}); failures != "" {
		t.Fatalf("true assertions failed:\n%s", failures)
	}

	for want, assertion := range map[string]func(){
		`aws:ec2/vpc:Vpc network: cidrBlock is "10.10.0.0/16", want "10.0.0.0/8"`: func() { vpc.Want("cidrBlock", "10.0.0.0/8") },
		`replicas is 1, want "1"`:                           func() { p.Values("shop", "metrics-server").Want("replicas", "1") },
		`there is no tags.Title. Below "tags" are ["Name"]`: func() { vpc.Want("tags.Title", nil) },
		`since "cidrBlock" is "10.10.0.0/16"`:               func() { vpc.Get("cidrBlock.0") },
		"did you mean Subnet?":                              func() { p.Find("Subnt", "private-a") },
		"no Vpc is named work. There are:\n  aws:ec2/vpc":   func() { p.Find("Vpc", "work") },
		"2 resources are a NodeGroup named system":          func() { p.Find("NodeGroup", "system") },
		"1 resources have the type Vpc, want 0":             func() { p.WantCount("Vpc", 0) },
		"network comes before aws:ec2/subnet:Subnet":        func() { p.WantOrder(subnet, vpc) },
		"private-b does not wait for aws:ec2/subnet":        func() { p.WantOrder(vpc, subnet, other) },
		"does not wait for aws:ec2/vpc":                     func() { p.WantOrder(vpc, vpc) },
		"crds comes before cert-manager/release":            func() { p.WantStepOrder("hub", "cert-manager/release", "cert-manager/crds") },
		"objects does not wait for metrics-server":          func() { p.WantStepOrder("shop", "metrics-server/release", "cert-manager/objects") },
		"shop has no step cert-manager/crds":                func() { p.WantStepOrder("shop", "cert-manager/crds", "cert-manager/release") },
		`dev has no cluster web. It has ["hub" "shop"]`:     func() { p.Values("web", "cert-manager") },
		"shop has no add-on kyverno":                        func() { p.Values("shop", "kyverno") },
		"cert-manager has no Issuer x on hub":               func() { p.Object("hub", "cert-manager", "Issuer", "x") },
		"cannot plan dev:\nPulumi.dev.yaml:":                func() { keelsontest.Plan(r, stacks.New(), broken, "dev") },
		"dev is in order, want it refused":                  func() { keelsontest.WantRefusal(r, stacks.New(), dir, "dev") },
		`the reason lacks ["sun"]`:                          func() { keelsontest.WantRefusal(r, stacks.New(), broken, "dev", "moon", "sun") },
		"the program failed:\nno luck":                      func() { keelsontest.Run(r, func(*pulumi.Context) error { return errors.New("no luck") }, nil) },
		"use Plan in place of Run":                          func() { keelsontest.Run(r, func(*pulumi.Context) error { return nil }, nil).Values("hub", "x") },
	} {
		if got := r.during(assertion); !strings.Contains(got, want) {
			t.Errorf("the failure is %q, want it to have %q", got, want)
		}
	}
}
