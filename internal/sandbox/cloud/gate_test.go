package cloud

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// call sends "SERVICE METHOD PATH", "SERVICE TARGET" with JSON, or "SERVICE ACTION" with a form.
func (c client) call(request, body string) response {
	service, rest, _ := strings.Cut(request, " ")
	switch {
	case strings.Contains(rest, " "):
		return c.send(service, rest, body)
	case strings.HasPrefix(body, "{"):
		return c.send(service, "POST /", body, func(r *http.Request) {
			r.Header.Set("X-Amz-Target", rest)
			r.Header.Set("Content-Type", "application/x-amz-json-1.1")
		})
	}
	return c.send(service, "POST /", "Action="+rest+"&"+body)
}

func when(statement, condition string) string {
	return strings.TrimSuffix(statement, "}") + `,"Condition":` + condition + "}"
}

func document(statements ...string) string {
	return `{"Version":"2012-10-17","Statement":[` + strings.Join(statements, ",") + `]}`
}

func TestEachCallNeedsExactlyItsRights(t *testing.T) {
	const (
		object  = "arn:aws:s3:::state/a/b"
		zone    = "arn:aws:route53:::hostedzone/Z1"
		regions = "us-east-1:" + home
		change  = `<R><ChangeBatch><Changes><Change><Action>UPSERT</Action><ResourceRecordSet><Name>*.Example.com.</Name><Type>TXT</Type>` +
			`</ResourceRecordSet></Change></Changes></ChangeBatch></R>`
	)
	node := roleARN(home, "team/node")
	for _, c := range []struct {
		request, body, code string
		needs               []string
	}{
		{"s3 GET /state/a/b?x-id=GetObject", "", "<Error><Code>AccessDenied<", []string{allow("s3:GetObject", object)}},
		{"s3 GET /state/a/b?versionId=1", "", "", []string{allow("s3:GetObjectVersion", object)}},
		{"s3 PUT /state/a/b?partNumber=1&uploadId=1", "", "", []string{allow("s3:PutObject", object)}},
		{"s3 GET /state?list-type=2&prefix=a", "", "", []string{allow("s3:ListBucket", "arn:aws:s3:::state")}},
		{"s3 DELETE /state?encryption", "", "", []string{allow("s3:PutEncryptionConfiguration", "arn:aws:s3:::state")}},
		{"s3 POST /state?delete", "<Delete><Object><Key>a/b</Key></Object><Object><Key>c</Key><VersionId>1</VersionId></Object></Delete>", "",
			[]string{allow("s3:DeleteObject", object), allow("s3:DeleteObjectVersion", "arn:aws:s3:::state/c")}},
		{"route53 POST /2013-04-01/hostedzone/Z1/rrset/", change, "<Type>Sender</Type><Code>AccessDenied<", []string{
			when(allow("route53:ChangeResourceRecordSets", zone), `{"ForAnyValue:StringEquals":{"route53:ChangeResourceRecordSetsRecordTypes":"TXT",`+
				`"route53:ChangeResourceRecordSetsNormalizedRecordNames":"\\052.example.com"}}`)}},
		{"route53 GET /2013-04-01/tags/hostedzone/Z1", "", "", []string{allow("route53:ListTagsForResource", zone)}},
		{"ec2 CreateVpc", "TagSpecification.1.ResourceType=vpc&TagSpecification.1.Tag.1.Key=team&TagSpecification.1.Tag.1.Value=web", "UnauthorizedOperation", []string{
			when(allow("ec2:CreateVpc", "*"), `{"StringEquals":{"aws:RequestTag/team":"web","aws:RequestedRegion":"us-east-1"}}`),
			when(allow("ec2:CreateTags", "arn:aws:ec2:"+regions+":vpc/*"), `{"StringEquals":{"ec2:CreateAction":"CreateVpc"}}`)}},
		{"elasticloadbalancing CreateTargetGroup", "Tags.member.1.Key=team&Tags.member.1.Value=web", "", []string{
			when(allow("elasticloadbalancing:CreateTargetGroup", "*"), `{"Null":{"aws:RequestTag/team":"false"}}`), allow("elasticloadbalancing:AddTags", "*")}},
		{"iam PutRolePolicy", "RoleName=node", "", []string{allow("iam:PutRolePolicy", node)}},
		{"iam AddRoleToInstanceProfile", "RoleName=node&InstanceProfileName=p", "",
			[]string{allow("iam:AddRoleToInstanceProfile", "arn:aws:iam::"+home+":instance-profile/p"), allow("iam:PassRole", node)}},
		{"events AWSEvents.PutTargets", `{"Rule":"r","Targets":[{"RoleArn":"` + node + `"}]}`, "AccessDeniedException",
			[]string{allow("events:PutTargets", "arn:aws:events:"+regions+":rule/r"), allow("iam:PassRole", node)}},
		{"eks POST /clusters", `{"roleArn":"` + node + `","tags":{"a":"b"}}`, "AccessDeniedException",
			[]string{allow("eks:CreateCluster", "*"), allow("eks:TagResource", "*"), allow("iam:PassRole", node)}},
		{"eks GET /clusters/hub/node-groups/gone", "", "", []string{allow("eks:DescribeNodegroup", "arn:aws:eks:"+regions+":nodegroup/hub/*")}},
		{"ec2 RunInstances", "LaunchTemplate.LaunchTemplateId=lt-1", "",
			[]string{when(allow("ec2:RunInstances", "*"), `{"StringEquals":{"aws:RequestTag/team":"web"}}`)}},
		{"sqs AmazonSQS.SendMessageBatch", `{"QueueUrl":"http://127.0.0.1/` + abroad + `/q"}`, "",
			[]string{allow("sqs:SendMessage", "arn:aws:sqs:us-east-1:"+abroad+":q")}},
		{"tagging Tagging.GetResources", "{}", "", []string{allow("tag:GetResources", "*")}},
		{"lambda GET /2015-03-31/functions", "", "", []string{allow("lambda:ListFunctions", "*")}},
	} {
		t.Run(c.request, func(t *testing.T) {
			w := newWorld(t)
			w.role(home, "team/node", trustService("ec2"))
			with := func(statements []string) response {
				statements = append(statements, allow("glacier:*", "*"))
				return w.login(w.role(home, "ci", trustService("ec2"), strings.Join(statements, ","))).call(c.request, c.body)
			}
			if with(c.needs); len(w.Denials()) > 0 {
				t.Fatalf("with all its rights: %v", w.Denials())
			}
			for i := range c.needs {
				with(slices.Delete(slices.Clone(c.needs), i, i+1)).refused(c.code, "assumed-role/ci/", "nothing in its identity policies (inline) allows it")
				if got := w.Denials(); len(got) != i+1 || got[i].Role != roleARN(home, "ci") || !strings.Contains(c.needs[i], strings.TrimSuffix(got[i].Action, "*")) {
					t.Errorf("without %s, the denials are %v", c.needs[i], got)
				}
			}
		})
	}
}

func tryPoliciesAndBoundaries(t *testing.T, admin client) {
	admin.w.t = t
	const boundary = "arn:aws:iam::" + home + ":policy/boundary"
	trust := "&AssumeRolePolicyDocument=" + url.QueryEscape(document(trustService("ec2")))
	role := admin.call("iam CreateRole", "RoleName=ci&Path=/team/&PermissionsBoundary="+boundary+trust).element("Arn")
	ci := admin.w.login(role)
	grant := func(statements ...string) {
		admin.call("iam PutRolePolicy", "RoleName=ci&PolicyName=own&PolicyDocument="+url.QueryEscape(document(statements...))).ok()
	}
	deny := func(action string) string { return strings.Replace(allow(action, "*"), "Allow", "Deny", 1) }

	before := len(admin.w.Denials())
	ci.call("iam ListRoles", "").refused("iam:ListRoles", "it has none")
	ci.call("iam ListRoles", "").refused()
	if got := admin.w.Denials()[before:]; len(got) != 1 {
		t.Errorf("one denial, twice, is listed as %v", got)
	}

	// A key is found by its alias and by what it has encrypted.
	key := admin.call("kms TrentService.CreateKey", "{}").text("KeyMetadata.Arn")
	admin.call("kms TrentService.CreateAlias", `{"AliasName":"alias/a","TargetKeyId":"`+key+`"}`).ok()
	const encrypt = `{"KeyId":"alias/a","Plaintext":"YQ=="}`
	grant(when(allow("kms:*", "*"), `{"ForAllValues:StringLike":{"kms:ResourceAliases":"alias/b"}}`))
	ci.call("kms TrentService.Encrypt", encrypt).refused(key)
	grant(allow("kms:Encrypt", key))
	decrypt := `{"CiphertextBlob":"` + ci.call("kms TrentService.Encrypt", encrypt).text("CiphertextBlob") + `"}`
	ci.call("kms TrentService.Decrypt", decrypt).refused("kms:Decrypt on resource: " + key)

	// Resources grant too.
	toRole := func(action, resource string) string {
		return document(strings.Replace(allow(action, resource), "{", `{"Principal":{"AWS":"`+role+`"},`, 1))
	}
	quoted := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }
	admin.call("kms TrentService.PutKeyPolicy", `{"KeyId":"`+key+`","PolicyName":"default","Policy":`+quoted(toRole("kms:Decrypt", "*"))+`}`).ok()
	ci.call("kms TrentService.Decrypt", decrypt).ok("YQ==")
	ci.call("kms TrentService.DescribeKey", `{"KeyId":"`+key+`"}`).refused("kms:DescribeKey")
	admin.call("kms TrentService.CreateGrant", `{"KeyId":"`+key+`","GranteePrincipal":"`+role+`","Operations":["DescribeKey"]}`).ok()
	ci.call("kms TrentService.DescribeKey", `{"KeyId":"`+key+`"}`).ok()
	queue := admin.call("sqs AmazonSQS.CreateQueue", `{"QueueName":"q","Attributes":{"Policy":`+quoted(toRole("sqs:PurgeQueue", "*"))+`}}`).at("QueueUrl")
	ci.call("sqs AmazonSQS.PurgeQueue", `{"QueueUrl":`+queue+`}`).ok()
	ci.call("sqs AmazonSQS.DeleteQueue", `{"QueueUrl":`+queue+`}`).refused("sqs:DeleteQueue")
	admin.call("s3 PUT /state", "").ok()
	admin.call("s3 PUT /state?policy", toRole("s3:PutObject", "arn:aws:s3:::state/ci/*")).ok()
	ci.call("s3 PUT /state/ci/a", "").ok()
	ci.call("s3 PUT /state/other", "").refused("s3:PutObject")

	// A boundary limits nothing until IAM has it.
	grant(allow("*", "*"), when(deny("iam:*Role*"), `{"StringNotEquals":{"iam:PermissionsBoundary":"`+boundary+`"}}`))
	ci.call("sqs AmazonSQS.ListQueues", "{}").ok()
	admin.call("iam CreatePolicy", "PolicyName=boundary&PolicyDocument="+url.QueryEscape(document(allow("iam:*", "*"), deny("s3:*")))).ok()
	ci.call("sqs AmazonSQS.ListQueues", "{}").refused("nothing in its permissions boundary " + boundary)
	ci.call("s3 PUT /state/ci/a", "").refused("a statement in its permissions boundary " + boundary)
	ci.call("iam CreateRole", "RoleName=free"+trust).refused("iam:CreateRole", "a statement in its policy own denies it")
	ci.call("iam CreateRole", "RoleName=bound&PermissionsBoundary="+boundary+trust).ok()
	admin.call("iam CreateRole", "RoleName=free"+trust).ok()
	ci.call("iam AttachRolePolicy", "RoleName=free&PolicyArn="+boundary).refused("iam:AttachRolePolicy")
	ci.call("iam AttachRolePolicy", "RoleName=bound&PolicyArn="+boundary).ok()
}
