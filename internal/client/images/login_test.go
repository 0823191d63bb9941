package images

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
)

const ecr = "111111111111.dkr.ecr.eu-west-1.amazonaws.com"

func TestDockersConfigurationLogsIn(t *testing.T) {
	w := newWorld(t)
	image, want := w.host+"/shop:1", w.push("shop:1")
	w.requireLogin("ci", secret)
	w.wantFailure(image, "401", "docker login "+w.host)
	w.dockerLogin(w.host, "someone-else", secret)
	w.wantFailure(image, "401", "docker login "+w.host)
	w.dockerLogin(w.host, "ci", secret)
	w.wantDigest(image, want)

	w.loopbackOnly = true
	w.wantFailure(image, "the sandbox reads no credentials")
}

func TestACredentialHelperLogsIn(t *testing.T) {
	w := newWorld(t)
	image, want := w.host+"/shop:1", w.push("shop:1")
	w.requireLogin("ci", secret)
	w.write("config.json", fmt.Sprintf(`{"credHelpers": {%q: "test"}}`, w.host))
	w.wantFailure(image, "docker-credential-test is not on PATH")
	w.program("docker-credential-test", "echo "+secret+"; exit 1")
	w.wantFailure(image, "credential helper")
	w.program("docker-credential-test", `echo '{"Username": "ci", "Secret": "`+secret+`"}'`)
	w.wantDigest(image, want)
	w.write("config.json", `{"auths": `+secret)
	w.wantFailure(image, "repair Docker's config.json")
}

func TestATokenServersAnswerIsNeverRepeated(t *testing.T) {
	w := newWorld(t)
	want := w.push("shop:1")
	w.dockerLogin("registry.test", "ci", secret)
	serveToken := func(code int, body string) {
		w.intercept(func(out http.ResponseWriter, in *http.Request) bool {
			switch _, password, _ := in.BasicAuth(); {
			case in.Header.Get("Authorization") == "Bearer granted":
				return false
			case in.URL.Path == "/token" && password == secret:
				http.Error(out, body, code)
			default:
				out.Header().Set("WWW-Authenticate", `Bearer realm="https://registry.test/token"`)
				out.WriteHeader(http.StatusUnauthorized)
			}
			return true
		})
	}
	serveToken(http.StatusOK, `{"token": "granted"}`)
	w.wantDigest("registry.test/shop:1", want)
	serveToken(http.StatusForbidden, "bad password "+secret)
	w.wantFailure("registry.test/shop:1", "403", "docker login")
	serveToken(http.StatusOK, `{"refresh_token": "`+secret+`"}`)
	w.wantFailure("registry.test/shop:1", "did not answer as a registry does")
}

func TestECRIsRecognisedInEveryPartitionAndNowhereElse(t *testing.T) {
	for host, want := range map[string]ecrEndpoint{
		"dkr.ecr.us-east-1.amazonaws.com":                {"us-east-1", false},
		"dkr.ecr.us-east-1.amazonaws.com:443":            {"us-east-1", false},
		"dkr-ecr.ap-southeast-2.on.aws":                  {"ap-southeast-2", false},
		"dkr.ecr-fips.us-gov-west-1.amazonaws.com":       {"us-gov-west-1", true},
		"dkr-ecr-fips.us-east-2.on.aws":                  {"us-east-2", true},
		"dkr.ecr.cn-north-1.amazonaws.com.cn":            {"cn-north-1", false},
		"dkr-ecr.cn-north-1.on.amazonwebservices.com.cn": {"cn-north-1", false},
		"dkr.ecr.eusc-de-east-1.amazonaws.eu":            {"eusc-de-east-1", false},
		"dkr.ecr.us-iso-east-1.c2s.ic.gov":               {"us-iso-east-1", false},
		"dkr.ecr.us-isob-east-1.sc2s.sgov.gov":           {"us-isob-east-1", false},
		"dkr.ecr.eu-isoe-west-1.cloud.adc-e.uk":          {"eu-isoe-west-1", false},
		"dkr.ecr.us-isof-south-1.csp.hci.ic.gov":         {"us-isof-south-1", false},
		"dkr.ecr.us-east-1.amazonaws.com.example.test":   {},
		"dkr.ecr.s3-us-west-2.amazonaws.com":             {}, // A bucket.
		"dkr.ecr.us-east-1.example.test":                 {},
	} {
		if got, ok := ecrEndpointOf("111111111111." + host); got != want || ok != (want.region != "") {
			t.Errorf("%s: got %v and %t, want %v", host, got, ok, want)
		}
	}
}

func TestECRIsLoggedInToOncePerRegion(t *testing.T) {
	w := newWorld(t)
	want := w.push("shop:1")
	w.requireLogin("AWS", secret)
	w.program("aws", "echo "+secret)
	w.dockerLogin(ecr, "AWS", "expired")
	images := []string{
		ecr + "/shop:1", "222222222222.dkr.ecr.eu-west-1.amazonaws.com/shop:1", "111111111111.dkr.ecr-fips.us-gov-west-1.amazonaws.com/shop:1",
	}
	digests, _, err := w.resolve(images...)
	for _, image := range images {
		if digests[image] != want {
			t.Errorf("%s: got %q and %v", image, digests[image], err)
		}
	}
	calls := []string{"ecr get-login-password --region eu-west-1", "ecr get-login-password --region us-gov-west-1 (FIPS)"}
	if !slices.Equal(w.calls(), calls) {
		t.Errorf("ran %q, want %q", w.calls(), calls)
	}
	w.wantFailure("registry.test/shop:1", "401") // The token is for ECR alone.
}

func TestECRFallsBackOnDockerAndElseReportsWhatAWSSaid(t *testing.T) {
	for script, message := range map[string]string{
		"": "needs the AWS CLI",
		"echo 'An error occurred (ExpiredTokenException) " + secret + "' >&2; exit 254": "--region eu-west-1` failed with ExpiredTokenException",
		"exit 0":         "ecr:GetAuthorizationToken",
		"echo " + secret: "ecr:BatchGetImage",
	} {
		w := newWorld(t)
		want := w.push("shop:1")
		w.requireLogin("AWS", "of-another-account")
		if script != "" {
			w.program("aws", script)
		}
		w.wantFailure(ecr+"/shop:1", message)
		w.dockerLogin(ecr, "AWS", "of-another-account")
		w.wantDigest(ecr+"/shop:1", want)
	}
}
