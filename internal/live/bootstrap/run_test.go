package bootstrap

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func TestAnEmptyAccountIsBootstrappedOnce(t *testing.T) {
	for _, region := range []string{"us-east-1", "eu-west-1"} {
		t.Run(region, func(t *testing.T) {
			f, req, ctx := newFakeAWS(t), validRequest(), t.Context()
			req.Account.Region, f.cfg.Region = region, region
			f.intercept = func(operation string, r *http.Request) (*http.Response, error) {
				if awsmiddleware.GetServiceID(r.Context()) == s3.ServiceID && operation != "CreateBucket" && r.Header.Get("X-Amz-Expected-Bucket-Owner") != testAccount {
					t.Errorf("%s does not name the bucket's owner", operation)
				}
				return nil, nil
			}
			if must(BackendExists(ctx, f.cfg, req)) {
				t.Error("the backend exists in an empty account")
			}
			result := f.run(req)
			if !must(BackendExists(ctx, f.cfg, req)) {
				t.Error("the backend is missing")
			}
			f.wantSettled(req)
			f.intercept = nil

			buckets, name := s3.NewFromConfig(f.cfg), aws.String("example-state")
			if got := must(buckets.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: name})).Status; got != "Enabled" {
				t.Errorf("versioning is %q", got)
			}
			if got := *must(buckets.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: name})).Policy; !strings.Contains(got, `"Deny"`) || !strings.Contains(got, "aws:SecureTransport") {
				t.Errorf("the bucket's policy is %s", got)
			}
			provider, keys := must(url.Parse(result.SecretsProvider)), kms.NewFromConfig(f.cfg)
			key := must(keys.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: aws.String(provider.Host + provider.Path)})).KeyMetadata
			if !must(keys.GetKeyRotationStatus(ctx, &kms.GetKeyRotationStatusInput{KeyId: key.KeyId})).KeyRotationEnabled || provider.Query().Get("region") != region {
				t.Errorf("%s does not name a rotating key in %s", provider, region)
			}
			roles := iam.NewFromConfig(f.cfg)
			for _, arn := range []string{result.PreviewRoleARN, result.DeployRoleARN} {
				_, role, _ := strings.Cut(arn, "/")
				document := must(roles.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &role, PolicyName: aws.String(inlinePolicy)})).PolicyDocument
				if text := must(url.PathUnescape(*document)); !strings.Contains(text, *key.Arn) || strings.Contains(text, "s3:PutObject") != (arn == result.DeployRoleARN) {
					t.Errorf("%s has the policy %s", arn, text)
				}
			}
			if linked := must(roles.ListRoles(ctx, &iam.ListRolesInput{PathPrefix: aws.String("/aws-service-role/")})).Roles; len(linked) != len(linkedServices) {
				t.Errorf("%d service-linked roles, want %d", len(linked), len(linkedServices))
			}
		})
	}
}

func TestARunCutOffAtAnyWriteIsFinishedByTheNext(t *testing.T) {
	f, req := newFakeAWS(t), validRequest()
	f.run(req)
	for cut, lost := range f.writes {
		f.reset()
		f.intercept = func(string, *http.Request) (*http.Response, error) {
			if len(f.writes) > cut {
				return nil, errors.New("connection lost")
			}
			return nil, nil
		}
		_, err := f.try(req)
		wantError(t, err, "connection lost")
		f.intercept = nil
		f.run(req)
		f.wantSettled(req)
		if keys := must(kms.NewFromConfig(f.cfg).ListKeys(t.Context(), &kms.ListKeysInput{})).Keys; len(keys) != 1 {
			t.Errorf("%d keys after a run that was cut off at %s", len(keys), lost)
		}
	}
}

func TestWhatIsNotVisibleYetIsWaitedFor(t *testing.T) {
	f := newFakeAWS(t)
	late := map[string]string{
		"GetBucketTagging": "<Error><Code>NoSuchBucket</Code></Error>",
		"CreateRole":       "<ErrorResponse><Error><Code>MalformedPolicyDocument</Code></Error></ErrorResponse>",
		"PutRolePolicy":    "<ErrorResponse><Error><Code>NoSuchEntity</Code></Error></ErrorResponse>",
		"CreateAlias":      `{"__type":"NotFoundException"}`,
	}
	f.intercept = func(operation string, _ *http.Request) (*http.Response, error) {
		body, first := late[operation]
		if !first {
			return nil, nil
		}
		delete(late, operation)
		return answer(http.StatusBadRequest, body), nil
	}
	f.run(validRequest())
	if len(late) > 0 {
		t.Errorf("never called: %v", late)
	}
	f.wantSettled(validRequest())
}

func TestAnExistingProviderIsReused(t *testing.T) {
	for audience, added := range map[string]string{"sts.amazonaws.com": "", "vault": "sts.amazonaws.com"} {
		t.Run(audience, func(t *testing.T) {
			f := newFakeAWS(t)
			existing := must(iam.NewFromConfig(f.cfg).CreateOpenIDConnectProvider(t.Context(), &iam.CreateOpenIDConnectProviderInput{
				Url: aws.String("https://" + gitHubIssuer), ClientIDList: []string{audience},
			}))
			var form url.Values
			f.intercept = func(operation string, r *http.Request) (*http.Response, error) {
				if operation != "AddClientIDToOpenIDConnectProvider" { // which moto lacks
					return nil, nil
				}
				form = must(url.ParseQuery(string(must(io.ReadAll(r.Body)))))
				return answer(http.StatusOK, ""), nil
			}
			f.run(validRequest())
			if slices.Contains(f.writes, "CreateOpenIDConnectProvider") {
				t.Error("a second provider was created")
			}
			if form.Get("ClientID") != added || added != "" && form.Get("OpenIDConnectProviderArn") != *existing.OpenIDConnectProviderArn {
				t.Errorf("added %v, want the audience %q", form, added)
			}
		})
	}
}

func TestCredentialsForAnotherAccountChangeNothing(t *testing.T) {
	f, req := newFakeAWS(t), validRequest()
	req.Account.ID = "222222222222"
	_, err := f.try(req)
	wantError(t, err, "credentials are for account "+testAccount, "222222222222")
	if len(f.writes) > 0 {
		t.Errorf("called %v", f.writes)
	}
	if caller := must(CheckAccount(t.Context(), f.cfg, testAccount)); !strings.Contains(caller, "::"+testAccount+":") {
		t.Errorf("the caller is %q", caller)
	}
}

func TestABucketElsewhereIsLeftAlone(t *testing.T) {
	f := newFakeAWS(t)
	for status, want := range map[int]string{http.StatusForbidden: "not in account", http.StatusMovedPermanently: "?region="} {
		f.intercept = func(operation string, _ *http.Request) (*http.Response, error) {
			if operation == "HeadBucket" {
				return answer(status, ""), nil
			}
			return nil, nil
		}
		_, err := f.try(validRequest())
		wantError(t, err, want)
		if len(f.writes) > 0 {
			t.Errorf("called %v", f.writes)
		}
	}
}

func TestOnlyStacksOfOneEnvironmentShareABucket(t *testing.T) {
	f, first, second := newFakeAWS(t), validRequest(), validRequest()
	second.Stack, second.Backend, second.CI = "dev-us", "s3://example-state/us?region=eu-west-1", nil
	second.Account.Region, second.Tags = "us-west-2", map[string]string{"owner": "shop"}
	f.run(first)
	if result := f.run(second); result.DeployRoleARN != "" || slices.Contains(f.writes, "CreateRole") {
		t.Errorf("a stack without CI got roles: %+v", result)
	}
	f.wantSettled(first)
	f.wantSettled(second)

	second.Stack, second.Environment = "prod", "prod"
	_, err := f.try(second)
	wantError(t, err, "holds the state of dev")
	if len(f.writes) > 0 {
		t.Errorf("called %v", f.writes)
	}
}
