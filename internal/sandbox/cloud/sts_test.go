package cloud

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
)

func TestAssumeRoleNeedsTrustAndPermission(t *testing.T) {
	const assume, root = "sts:AssumeRole", "arn:aws:iam::" + home + ":root"
	caller := roleARN(home, "team/caller")
	unrelated, deny := allow("s3:*", "*"), `{"Effect":"Deny","Action":"sts:*","Resource":"*"}`
	for _, c := range []struct{ name, account, trust, inline, attached, want string }{
		{"account trusted, inline permission", abroad, trustAWS(root, assume), allow(assume, roleARN(abroad, "target")), unrelated, ""},
		{"account trusted, attached permission", abroad, trustAWS(home, assume), unrelated, allow("sts:*", "*"), ""},
		{"account trusted, no permission", home, trustAWS(root, assume), unrelated, unrelated, "nothing in its identity policies"},
		{"permission for another role", abroad, trustAWS(root, assume), allow(assume, roleARN(abroad, "other")), unrelated, "identity policies"},
		{"named in its own account", home, trustAWS(caller, assume), unrelated, unrelated, ""},
		{"named in another account", abroad, trustAWS(caller, assume), unrelated, unrelated, "nothing in its identity policies"},
		{"named without its path", home, trustAWS(roleARN(home, "caller"), assume), allow("*", "*"), unrelated, "trust policy"},
		{"named but denied", home, trustAWS(caller, assume), allow("*", "*"), deny, "a statement in its policy caller denies"},
		{"another account trusted", abroad, trustAWS(abroad, assume), allow("*", "*"), unrelated, "nothing in the role's trust policy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t)
			session := w.admin.as(w.role(home, "team/caller", trustAWS(root, assume), c.inline, c.attached))
			_, err := session.assume(w.role(c.account, "target", c.trust))
			checkRefusal(t, err, c.want)
		})
	}
}

func TestAnAdminStillNeedsARolesTrust(t *testing.T) {
	w := newWorld(t)
	_, err := w.admin.assume(w.role(home, "node", trustService("ec2")))
	checkRefusal(t, err, "AccessDenied")
	_, err = w.admin.assume(roleARN(home, "absent"))
	checkRefusal(t, err, "no such role")
}

func TestASessionActsInItsRolesAccountUntilItExpires(t *testing.T) {
	w := newWorld(t)
	session := w.admin.as(w.role(abroad, "team/join", trustAWS(home, "sts:AssumeRole"), allow("s3:*", "*")))
	w.wait(59 * time.Minute)
	session.send("sts", "POST /", "Action=GetCallerIdentity").ok("arn:aws:sts::" + abroad + ":assumed-role/join/me@test")
	session.send("s3", "GET /", "").ok("account " + abroad)
	w.wait(2 * time.Minute)
	session.send("s3", "GET /", "").refused("ExpiredToken")
}

func TestSessionLengthAndTagsAreLimited(t *testing.T) {
	w := newWorld(t)
	role := w.role(home, "target", trustAWS(home, "sts:AssumeRole"))
	user := w.login("arn:aws:iam::" + home + ":user/kim")
	for _, c := range []struct {
		caller  client
		seconds int32
		tags    []types.Tag
		want    string
	}{
		{user, 7200, nil, ""},
		{user, 7201, nil, "exceeds 7200"},
		{w.admin, 7200, nil, "exceeds 3600"},
		{user, 900, []types.Tag{{Key: new("team"), Value: new("a")}}, "sts:TagSession"},
	} {
		_, err := c.caller.sts().AssumeRole(t.Context(), &sts.AssumeRoleInput{
			RoleArn: &role, RoleSessionName: new("test"), DurationSeconds: &c.seconds, Tags: c.tags,
		})
		checkRefusal(t, err, c.want)
	}
}

func TestTrustByNameEndsWhenTheTrustedRoleIsRecreated(t *testing.T) {
	w := newWorld(t)
	rebuild := func() client {
		return w.admin.as(w.role(home, "argo", trustAWS(home, "sts:AssumeRole"), allow("sts:AssumeRole", "*")))
	}
	old := rebuild()
	byName := w.role(abroad, "by-name", trustAWS(roleARN(home, "argo"), "sts:AssumeRole"))
	byCondition := w.role(abroad, "by-condition", `{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"AWS":"`+home+`"},`+
		`"Condition":{"ArnEquals":{"aws:PrincipalArn":"`+roleARN(home, "argo")+`"}}}`)
	old.as(byName)

	argo := rebuild()
	argo.as(byCondition)
	_, err := argo.assume(byName)
	checkRefusal(t, err, "trust policy")
	_, err = old.assume(byCondition)
	checkRefusal(t, err, "has been deleted")

	w.login(roleARN(abroad, "admin")).send("iam", "POST /", "Action=UpdateAssumeRolePolicy&RoleName=by-name").ok()
	argo.as(byName)
}

func TestIdentityPoliciesLimitEKSCalls(t *testing.T) {
	w := newWorld(t).withHub()
	join := w.admin.as(w.role(home, "join", trustAWS(home, "sts:AssumeRole"),
		allow("eks:DescribeCluster", "arn:aws:eks:us-east-1:"+home+":cluster/hub")))
	join.eks("GET /clusters/hub", "").ok()
	join.eks("GET /clusters/shop", "").refused("AccessDeniedException", "cluster/shop")
	join.eks("GET /clusters", "").refused("AccessDeniedException", "eks:ListClusters")
	join.eks("DELETE /clusters/hub", "").refused("AccessDeniedException", "eks:DeleteCluster")
	w.addNodes().ok()
	join.eks("GET /clusters/hub/node-groups/system", "").refused("eks:DescribeNodegroup", ":nodegroup/hub/system/")
}
