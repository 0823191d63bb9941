package bootstrap

import (
	"slices"
	"testing"

	"github.com/keelson-platform/keelson/components/awspolicy"
	"github.com/keelson-platform/keelson/internal/base/policy"
)

// admits evaluates a trust policy's conditions against a token's claims.
func admits(t *testing.T, document awspolicy.Document, issuer string, claims map[string]string) bool {
	t.Helper()
	request := policy.Request{Action: "sts:AssumeRoleWithWebIdentity", Context: map[string]string{issuer + ":aud": "sts.amazonaws.com"}}
	for claim, value := range claims {
		request.Context[issuer+":"+claim] = value
	}
	for i, statement := range document {
		if want := "arn:aws:iam::" + testAccount + ":oidc-provider/" + issuer; !slices.Equal(statement.Principals["Federated"], []string{want}) {
			t.Errorf("trusts %v, want %s", statement.Principals, want)
		}
		document[i].Principals, document[i].Resources = nil, anything
	}
	return allows(t, document, request)
}

func TestWhichJobsEachRoleTrusts(t *testing.T) {
	type claims = map[string]string
	const repo, withIDs, branch = "repo:acme/platform:", "repo:acme@1/platform@2:", "project_path:acme/platform:ref_type:branch:ref:"
	const protected = ":environment_protected:true:deployment_tier:production"
	gitHub, gitHubProd := CI{GitHub: "acme/platform"}, CI{GitHub: "acme/platform", Environment: "live"}
	gitLab, gitLabProd := CI{GitLab: "acme/platform"}, CI{GitLab: "acme/platform", Environment: "live"}
	for name, c := range map[string]struct {
		ci              CI
		issuer          string
		claims          claims
		preview, deploy bool
	}{
		"pull request":              {gitHub, gitHubIssuer, claims{"sub": repo + "pull_request"}, true, false},
		"main":                      {gitHub, gitHubIssuer, claims{"sub": repo + "ref:refs/heads/main"}, true, true},
		"other branch":              {gitHub, gitHubIssuer, claims{"sub": repo + "ref:refs/heads/main-2"}, false, false},
		"other audience":            {gitHub, gitHubIssuer, claims{"sub": repo + "ref:refs/heads/main", "aud": "vault"}, false, false},
		"other repository":          {gitHub, gitHubIssuer, claims{"sub": "repo:acme/shop:pull_request"}, false, false},
		"subject with ids":          {gitHub, gitHubIssuer, claims{"sub": withIDs + "ref:refs/heads/main", "repository": "acme/platform"}, true, true},
		"ids, other repository":     {gitHub, gitHubIssuer, claims{"sub": withIDs + "ref:refs/heads/main", "repository": "acme/shop"}, false, false},
		"pinned ids":                {CI{GitHub: "acme@1/platform@2"}, gitHubIssuer, claims{"sub": withIDs + "pull_request"}, true, false},
		"other than pinned ids":     {CI{GitHub: "acme@1/platform@3"}, gitHubIssuer, claims{"sub": withIDs + "pull_request", "repository": "acme/platform"}, false, false},
		"environment":               {gitHubProd, gitHubIssuer, claims{"sub": repo + "environment:live", "ref": "refs/heads/main"}, false, true},
		"environment, other branch": {gitHubProd, gitHubIssuer, claims{"sub": repo + "environment:live", "ref": "refs/heads/try"}, false, false},
		"environment, ids, other branch": {
			gitHubProd, gitHubIssuer, claims{"sub": withIDs + "environment:live", "repository": "acme/platform", "ref": "refs/heads/try"}, false, false,
		},
		"environment on Enterprise Server": {
			CI{GitHub: "acme/platform", Host: "git.example.com", Environment: "live"}, "git.example.com/_services/token",
			claims{"sub": repo + "environment:live"}, false, true,
		},
		"main without environment": {gitHubProd, gitHubIssuer, claims{"sub": repo + "ref:refs/heads/main"}, true, false},
		"Enterprise Server": {
			CI{GitHub: "acme/platform", Host: "git.example.com", Branch: "trunk"}, "git.example.com/_services/token",
			claims{"sub": repo + "ref:refs/heads/trunk"}, true, true,
		},
		"merge request":              {gitLab, gitLabIssuer, claims{"sub": branch + "main-2", "ref_protected": "true"}, true, false},
		"protected main":             {gitLab, gitLabIssuer, claims{"sub": branch + "main", "ref_protected": "true"}, true, true},
		"unprotected main":           {gitLab, gitLabIssuer, claims{"sub": branch + "main", "ref_protected": "false"}, true, false},
		"main with a longer subject": {gitLab, gitLabIssuer, claims{"sub": branch + "main" + protected, "ref_protected": "true"}, true, true},
		"protected environment":      {gitLabProd, gitLabIssuer, claims{"sub": branch + "main" + protected, "ref_protected": "true"}, true, true},
		"no GitLab environment":      {gitLabProd, gitLabIssuer, claims{"sub": branch + "main", "ref_protected": "true"}, true, false},
		"self-managed GitLab":        {CI{GitLab: "acme/platform", Host: "git.example.com"}, "git.example.com", claims{"sub": branch + "main"}, true, true},
	} {
		t.Run(name, func(t *testing.T) {
			req := validRequest()
			req.Environment, req.CI = "prod", &c.ci
			if err := c.ci.Validate(); err != nil {
				t.Fatal(err)
			}
			trust := newTrust(req)
			preview, deploy := admits(t, trust.preview(), c.issuer, c.claims), admits(t, trust.deploy(), c.issuer, c.claims)
			if preview != c.preview || deploy != c.deploy {
				t.Errorf("preview %t and deploy %t, want %t and %t", preview, deploy, c.preview, c.deploy)
			}
		})
	}
}
