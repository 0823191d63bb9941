package names

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// randomName has few letters and many hyphens, so that names often share a beginning or join alike.
func randomName(r *rand.Rand, longest int) string {
	name := make([]byte, 1+r.IntN(longest))
	for i := range name {
		name[i] = "aa1-"[r.IntN(4)]
	}
	name[0], name[len(name)-1] = 'a', 'a'
	return string(name)
}

func TestFittedNamesKeepToTheLimitAndTheCharsetAndNeverCollide(t *testing.T) {
	valid := regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?-[0-9a-f]{8}$`)
	for _, limit := range []int{32, 36, 64, 125} {
		r := rand.New(rand.NewPCG(1, uint64(limit)))
		made := map[string]string{}
		for range 5000 {
			parts := make([]string, 1+r.IntN(4))
			for i := range parts {
				parts[i] = randomName(r, []int{3, 100}[r.IntN(2)])
			}
			name, from := Fit(limit, parts...), fmt.Sprint(parts)
			if len(name) > limit || !valid.MatchString(name) {
				t.Fatalf("%s became %q under a limit of %d", from, name, limit)
			}
			if first, taken := made[name]; taken && first != from {
				t.Fatalf("%s and %s are both %s", first, from, name)
			}
			made[name] = from
		}
	}
}

func TestNeitherShorteningNorJoiningMakesNamesEqual(t *testing.T) {
	long := strings.Repeat("a", 100)
	if Role("a-b", "c") == Role("a", "b-c") || Role(long, "x") == Role(long, "y") {
		t.Error("two roles have one name")
	}
}

func TestEveryRoleFitsIAMAndIsItsOwn(t *testing.T) {
	valid := regexp.MustCompile(`^[\w+=,.@-]{1,64}$`)
	r := rand.New(rand.NewPCG(2, 2))
	made := map[string]string{}
	for range 2000 {
		stack, hub := randomName(r, 24), Cluster(randomName(r, 24), randomName(r, 32))
		for from, name := range map[string]string{
			"preview " + stack: PreviewRole(stack), "deploy " + stack: DeployRole(stack), "hub " + hub: HubRole(hub),
			"join " + hub + " " + stack: JoinRole(hub, stack), "view " + hub + " " + stack: ViewRole(hub, stack),
		} {
			if first, taken := made[name]; !valid.MatchString(name) || taken && first != from {
				t.Fatalf("%s became %q; taken by %q", from, name, first)
			}
			made[name] = from
		}
	}
}

// A change here replaces resources of every stack.
func TestNamesAreFixed(t *testing.T) {
	for _, tt := range [][2]string{
		{Cluster("dev", "hub"), "dev-hub"},
		{DeployRole("prod"), "keelson-prod-deploy"},
		{PreviewRole("prod"), "keelson-prod-preview"},
		{HubRole("dev-hub"), "dev-hub-argo-cd-controllers-8a63abe3"},
		{JoinRole("dev-hub", "stage"), "dev-hub-join-stage-547f4c41"},
		{ClusterRolePath("dev-hub"), "/keelson/dev-hub/"},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %s, want %s", tt[0], tt[1])
		}
	}
}

func TestARNsFollowThePartition(t *testing.T) {
	for region, partition := range map[string]string{
		"us-east-1": "aws", "cn-north-1": "aws-cn", "us-gov-west-1": "aws-us-gov", "eusc-de-east-1": "aws-eusc",
	} {
		a := Account{ID: "111111111111", Region: region}
		got := strings.Join([]string{a.ARN("sqs", "q"), a.IAM("root"), a.ManagedPolicy("P")}, " ")
		want := fmt.Sprintf("arn:%[1]s:sqs:%[2]s:111111111111:q arn:%[1]s:iam::111111111111:root arn:%[1]s:iam::aws:policy/P", partition, region)
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
