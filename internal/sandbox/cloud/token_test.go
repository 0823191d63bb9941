package cloud

import (
	"net/url"
	"reflect"
	"testing"
	"time"
)

const policyPrefix = "arn:aws:eks::aws:cluster-access-policy/"

func entryPath(principal string) string { return "/access-entries/" + url.QueryEscape(principal) }

func (w *world) checkUser(c client, want User) {
	w.t.Helper()
	got, err := w.Authenticate(hub, c.token("hub"))
	check(w.t, err)
	if !reflect.DeepEqual(got, want) {
		w.t.Errorf("user = %+v, want %+v", got, want)
	}
}

func (w *world) checkLockedOut(c client, want string) {
	w.t.Helper()
	_, err := w.Authenticate(hub, c.token("hub"))
	checkRefusal(w.t, err, want)
}

func TestTheCreatorIsAdminUnlessThatIsTurnedOff(t *testing.T) {
	w := newWorld(t).withHub()
	w.checkUser(w.admin, User{
		Name: "arn:aws:sts::" + home + ":assumed-role/admin/sandbox", Groups: []string{},
		Policies: []Policy{{Name: "AmazonEKSClusterAdminPolicy"}},
	})
	creator := `{"principalArn":"` + roleARN(home, "sso/admin") + `"}`
	w.hub("POST /access-entries", creator).refused("ResourceInUseException")

	w = newWorld(t).withHub(`"accessConfig":{"bootstrapClusterCreatorAdminPermissions":false}`)
	w.checkLockedOut(w.admin, "has no access entry")
	w.hub("POST /access-entries", creator).ok()
	w.checkLockedOut(w.admin, "")
}

func TestATokenIsForOneClusterAndFifteenMinutes(t *testing.T) {
	w := newWorld(t).withHub()
	for token, want := range map[string]string{
		w.admin.token("shop"): "not valid for cluster hub",
		w.admin.token(""):     "names no cluster",
		client{w, Credentials{AccessKeyID: "UNKNOWN", SecretAccessKey: "unknown"}}.token("hub"): "InvalidClientTokenId",
		"a-service-account-token": "not an EKS token",
		"k8s-aws-v1.!":            "base64",
		"k8s-aws-v1.":             "no Signature",
	} {
		_, err := w.Authenticate(hub, token)
		checkRefusal(t, err, want)
	}
	w.wait(14 * time.Minute)
	w.checkLockedOut(w.admin, "")
	w.wait(2 * time.Minute)
	w.checkLockedOut(w.admin, "get a new one")
}

func TestAnEntryGivesItsGroupsAndPoliciesUntilItIsDeleted(t *testing.T) {
	w := newWorld(t).withHub()
	arn := w.role(abroad, "dev", trustAWS(home, "sts:AssumeRole"))
	dev, entry := w.admin.as(arn), entryPath(arn)
	w.hub("POST /access-entries", `{"principalArn":"`+arn+`"}`).has("accessEntry.type", `"STANDARD"`)
	w.hub("POST "+entry, `{"username":"dev:{{SessionName}}","kubernetesGroups":["shop"]}`).ok()
	w.hub("POST "+entry+"/access-policies",
		`{"policyArn":"`+policyPrefix+`AmazonEKSViewPolicy","accessScope":{"type":"namespace","namespaces":["shop"]}}`).ok()
	w.hub("GET "+entry+"/access-policies", "").has("associatedAccessPolicies.0.accessScope.namespaces", `["shop"]`)
	want := User{Name: "dev:me-test", Groups: []string{"shop"}, Policies: []Policy{{Name: "AmazonEKSViewPolicy", Namespaces: []string{"shop"}}}}
	w.checkUser(dev, want)

	w.hub("DELETE "+entry+"/access-policies/"+url.QueryEscape(policyPrefix+"AmazonEKSViewPolicy"), "").ok()
	want.Policies = nil
	w.checkUser(dev, want)
	w.hub("DELETE "+entry, "").ok()
	w.checkLockedOut(dev, "has no access entry")
}

func TestARecreatedRoleDoesNotMatchItsOldEntry(t *testing.T) {
	w := newWorld(t).withHub()
	arn := w.role(home, "argo", trustAWS(home, "sts:AssumeRole"))
	w.hub("POST /access-entries", `{"principalArn":"`+arn+`"}`).ok()
	w.role(home, "argo", trustAWS(home, "sts:AssumeRole"))
	w.checkLockedOut(w.admin.as(arn), "another role of that name")
	w.checkLockedOut(w.login(arn), "another role of that name")
}

func TestBadEntriesAndPoliciesAreRefused(t *testing.T) {
	w := newWorld(t).withHub()
	w.role(home, "sso/viewer", trustAWS(home, "sts:AssumeRole"))
	node := `"principalArn":"` + roleARN(home, "node") + `"`
	for body, want := range map[string]string{
		`"principalArn":"` + roleARN(home, "viewer") + `"`:                    "role/sso/viewer",
		`"principalArn":"arn:aws:sts::` + home + `:assumed-role/viewer/me"`:   "not the ARN of an IAM role",
		`"principalArn":"` + roleARN(home, "absent") + `","type":"EC2_LINUX"`: "needs an IAM role",
		node + `,"kubernetesGroups":["system:masters"]`:                       "cannot start with system:",
		node + `,"type":"EC2_LINUX","kubernetesGroups":["a"]`:                 "neither a username nor groups",
	} {
		w.hub("POST /access-entries", "{"+body+"}").refused("InvalidParameterException", want)
	}
	view := `{"policyArn":"` + policyPrefix + `AmazonEKSViewPolicy","accessScope":`
	w.hub("POST "+entryPath(roleARN(home, "sso/admin"))+"/access-policies", view+`{"type":"namespace"}}`).refused("access scope")
	w.hub("POST /access-entries", "{"+node+`,"type":"EC2_LINUX"}`).ok()
	w.hub("POST "+entryPath(roleARN(home, "node"))+"/access-policies", view+`{"type":"cluster"}}`).refused("takes no access policy")

	newWorld(t).withHub(`"accessConfig":null`).hub("POST /access-entries", "{"+node+"}").refused("authentication mode")
}
