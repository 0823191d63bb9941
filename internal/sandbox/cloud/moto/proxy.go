package moto

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// exchange is a call that moto has carried out, and its answer, which a fix may edit.
type exchange struct {
	scope  Scope
	agent  string
	form   url.Values
	answer string
}

type fix func(*Client, context.Context, *exchange) error

// fixes are keyed by service and action. A service without an Action parameter has one fix for all its calls.
var fixes = map[string]fix{
	"iam:CreateRole":                           (*Client).noteRoleCreated,
	"iam:UpdateAssumeRolePolicy":               (*Client).noteTrustWritten,
	"iam:ListInstanceProfiles":                 (*Client).filterProfilesByPath,
	"ec2:DescribeImages":                       (*Client).addNamedImages,
	"ec2:DescribeSpotPriceHistory":             (*Client).priceSpotOffers,
	"ec2:DescribeLaunchTemplates":              (*Client).refreshTemplateTags,
	"ec2:DescribeLaunchTemplateVersions":       (*Client).dropTemplateTagsFromData,
	"ec2:AuthorizeSecurityGroupIngress":        (*Client).noteRuleDescription,
	"ec2:AuthorizeSecurityGroupEgress":         (*Client).noteRuleDescription,
	"ec2:ModifySecurityGroupRules":             (*Client).forgetRuleDescription,
	"ec2:DescribeSecurityGroupRules":           (*Client).restoreRuleDescriptions,
	"ec2:ModifyVpcEndpoint":                    (*Client).moveEndpointRoutes,
	"ec2:CreateSubnet":                         (*Client).spellRangeState,
	"ec2:DescribeSubnets":                      (*Client).spellRangeState,
	"ec2:CreateTransitGatewayVpcAttachment":    (*Client).tagAttachment,
	"ec2:DescribeTransitGatewayVpcAttachments": (*Client).showDeletedAttachment,
	"route53:": (*Client).dropChangeInfo,
	"logs:":    (*Client).restoreLogKeys,
	"acm:":     (*Client).applyStatusTag,
}

// Proxy passes a request to moto as one of scope's account, whatever its headers say. It has written nothing when it
// returns an error.
func (c *Client) Proxy(w http.ResponseWriter, r *http.Request, body []byte, scope Scope, service string) error {
	if service == "s3" && r.URL.Query().Has("policy") {
		return c.serveBucketPolicy(w, r, body, scope)
	}
	if service == "route53" {
		c.route53Scopes.Store(scope, true)
	}
	if service == "iam" {
		defer c.rights.duringCall(scope, body)()
	}
	if service == "logs" {
		if answered, err := c.noteLogKey(w, r, body, scope); answered || err != nil {
			return err
		}
	}
	if r.Header.Get("X-Amz-Target") == "AWSPriceListService.GetProducts" {
		return servePriceList(w)
	}
	if answered, err := serveImageParameter(w, r, body); answered {
		return err
	}
	if service == "ec2" {
		asked, _ := url.ParseQuery(string(body))
		// A dry run only asks for the caller's rights, which it has by now. moto would carry some of them out.
		if asked.Get("DryRun") == "true" {
			return wire.Errorf(http.StatusPreconditionFailed, "DryRunOperation", "The call would have succeeded, but DryRun is set.")
		}
		if answered, err := c.placement.serve(w, body, scope); answered {
			return err
		}
		if answered, err := c.serveInstantFleet(r.Context(), w, asked, scope); answered {
			return err
		}
		for _, reword := range []func(context.Context, Scope, []byte) ([]byte, error){c.toStandIns, c.bySubnetID} {
			var err error
			if body, err = reword(r.Context(), scope, body); err != nil {
				return err
			}
		}
	}
	target := *r.URL
	target.Scheme, target.Host = c.server.Scheme, c.server.Host
	out, err := http.NewRequestWithContext(r.Context(), r.Method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	// moto builds the URLs of queues from Host, and they must lead back here.
	out.Host, out.Header = r.Host, r.Header.Clone()
	out.Header.Del("Expect")
	answer, err := c.send(out, scope, service)
	if err != nil {
		return err
	}

	var form url.Values
	if service == "ec2" || service == "iam" {
		form, _ = url.ParseQuery(string(body))
	}
	if answer.status == http.StatusInternalServerError {
		// This is an exception in moto, which every retry would meet again, and clients retry a 500 for a long time.
		call := cmp.Or(form.Get("Action"), r.Header.Get("X-Amz-Target"), r.Method+" "+r.URL.Path)
		return wire.NotImplemented("the " + service + " call " + call + ": moto failed on it, and its log says why")
	}
	if mend := fixes[service+":"+form.Get("Action")]; mend != nil && answer.status < http.StatusMultipleChoices {
		e := exchange{scope: scope, agent: r.UserAgent(), form: form, answer: answer.body}
		if err := mend(c, context.WithoutCancel(r.Context()), &e); err != nil {
			return err
		}
		answer.body = e.answer
		answer.header.Set("Content-Length", strconv.Itoa(len(e.answer)))
	}
	if service == "ec2" {
		answer.body = c.fromStandIns(answer.body)
		answer.header.Set("Content-Length", strconv.Itoa(len(answer.body)))
	}

	answer.header.Del("Connection")
	maps.Copy(w.Header(), answer.header)
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body)
	return nil
}
