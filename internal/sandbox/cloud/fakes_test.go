package cloud

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// fakeMoto has as much of IAM and EC2 as the Cloud reads, and echoes the account of any other call.
// Any subnet named subnet-ZONE... exists, in vpc-1 or, with "elsewhere" in its name, in vpc-2.
type fakeMoto struct {
	mu     sync.Mutex
	roles  map[string]*fakeRole // by account and name
	groups map[string]string    // the VPC of each security group
	// templateData is the content of every launch template, as XML.
	templateData string
}

type fakeRole struct{ id, arn, trust, inline, attached string }

func (m *fakeMoto) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Header.Get("X-Amz-Target") != "" {
		_, _ = fmt.Fprint(w, "{}")
		return
	}
	account, action := r.Header.Get("X-Moto-Account-Id"), r.FormValue("Action")
	key := account + "/" + cmp.Or(r.FormValue("RoleName"), r.FormValue("PolicyArn"))
	role := m.roles[key]
	result := ""
	switch action {
	case "CreateRole":
		m.roles[key] = &fakeRole{
			id: "AROA" + rand.Text(), arn: r.FormValue("Arn"),
			trust: r.FormValue("Trust"), inline: r.FormValue("Inline"), attached: r.FormValue("Attached"),
		}
	case "GetRole":
		if role == nil {
			http.Error(w, "<ErrorResponse><Error><Code>NoSuchEntity</Code></Error></ErrorResponse>", http.StatusNotFound)
			return
		}
		result = fmt.Sprintf("<Role><RoleId>%s</RoleId><Arn>%s</Arn><MaxSessionDuration>7200</MaxSessionDuration>"+
			"<AssumeRolePolicyDocument>%s</AssumeRolePolicyDocument></Role>", role.id, role.arn, url.PathEscape(role.trust))
	case "Crash":
		http.Error(w, "Traceback", http.StatusInternalServerError)
		return
	case "ListRolePolicies":
		if role.inline != "" {
			result = "<PolicyNames><member>inline</member></PolicyNames>"
		}
	case "GetRolePolicy":
		result = "<PolicyDocument>" + url.PathEscape(role.inline) + "</PolicyDocument>"
	case "ListAttachedRolePolicies":
		if role.attached != "" {
			result = "<AttachedPolicies><member><PolicyArn>" + r.FormValue("RoleName") + "</PolicyArn></member></AttachedPolicies>"
		}
	case "GetPolicyVersion":
		result = "<PolicyVersion><Document>" + html.EscapeString(role.attached) + "</Document></PolicyVersion>"
	default:
		_, _ = fmt.Fprintf(w, "<Response>%s</Response>", cmp.Or(m.ec2(action, r.Form), "account "+account))
		return
	}
	_, _ = fmt.Fprintf(w, "<Response><%[1]sResult>%[2]s</%[1]sResult></Response>", action, result)
}

func (m *fakeMoto) ec2(action string, form url.Values) string {
	switch action {
	case "DescribeSubnets":
		var items strings.Builder
		for _, ids := range form {
			if name, ok := strings.CutPrefix(ids[0], "subnet-"); ok && name != "id" {
				vpc := map[bool]string{false: "vpc-1", true: "vpc-2"}[strings.Contains(name, "elsewhere")]
				fmt.Fprintf(&items, "<item><subnetId>%s</subnetId><vpcId>%s</vpcId><cidrBlock>10.0.0.0/24</cidrBlock>"+
					"<availabilityZone>us-east-1%s</availabilityZone></item>", ids[0], vpc, name[:1])
			}
		}
		return "<subnetSet>" + items.String() + "</subnetSet>"
	case "CreateSecurityGroup":
		id := "sg-" + rand.Text()
		m.groups[id] = form.Get("VpcId")
		return "<groupId>" + id + "</groupId>"
	case "DeleteSecurityGroup":
		delete(m.groups, form.Get("GroupId"))
	case "DescribeLaunchTemplateVersions":
		return "<launchTemplateVersionSet><item><launchTemplateId>" + cmp.Or(form.Get("LaunchTemplateId"), "lt-1") +
			"</launchTemplateId><launchTemplateName>nodes</launchTemplateName><versionNumber>" +
			strings.Replace(form.Get("LaunchTemplateVersion.1"), "$Default", "1", 1) + "</versionNumber><launchTemplateData>" +
			m.templateData + "</launchTemplateData></item></launchTemplateVersionSet>"
	}
	return ""
}

func (m *fakeMoto) vpcOf(group string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.groups[group]
}

type fakePlanes struct {
	beforeStart func(context.Context) error
	beforeStop  func() error

	mu      sync.Mutex
	running []ClusterID
}

func (p *fakePlanes) Start(ctx context.Context, id ClusterID) (Endpoint, error) {
	if p.beforeStart != nil {
		if err := p.beforeStart(ctx); err != nil {
			return Endpoint{}, err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, id)
	return Endpoint{URL: "https://127.0.0.1:6443", CA: []byte("pem")}, nil
}

func (p *fakePlanes) Stop(id ClusterID) error {
	if p.beforeStop != nil {
		if err := p.beforeStop(); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = slices.DeleteFunc(p.running, func(other ClusterID) bool { return other == id })
	return nil
}

func (p *fakePlanes) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.running)
}
