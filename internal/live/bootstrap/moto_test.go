package bootstrap

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"

	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

var motoProcess *exec.Cmd

func TestMain(m *testing.M) {
	m.Run()
	if motoProcess != nil {
		_ = motoProcess.Process.Kill()
		_ = motoProcess.Wait()
	}
}

// motoURL starts one moto for the package's tests, on a loopback port of its own choice.
var motoURL = sync.OnceValues(func() (string, error) {
	tools, err := toolchain.EnsureServers(context.Background(), os.Stderr)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(tools.Path("moto_server"), "-H", "127.0.0.1", "-p", "0")
	cmd.Env = []string{"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull}
	output, err := cmd.StderrPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	motoProcess = cmd
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	var said []string
	for lines := bufio.NewScanner(output); lines.Scan(); said = append(said, lines.Text()) {
		if url := address.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return url, nil
		}
	}
	return "", fmt.Errorf("moto ended before it listened: %s", strings.Join(said, "\n"))
})

// fakeAWS is an empty account in moto, and the HTTP client through which the SDK reaches it.
type fakeAWS struct {
	t      *testing.T
	cfg    aws.Config
	direct http.Transport
	// writes lists the operations that changed something during the last run.
	writes []string
	// intercept may answer an operation in moto's place.
	intercept func(operation string, request *http.Request) (*http.Response, error)
}

func newFakeAWS(t *testing.T) *fakeAWS {
	t.Helper()
	if testing.Short() {
		t.Skip("needs moto")
	}
	url := must(motoURL())
	f := &fakeAWS{t: t}
	t.Cleanup(f.direct.CloseIdleConnections)
	f.cfg = aws.Config{
		Region: validRequest().Account.Region, BaseEndpoint: &url, HTTPClient: f,
		Retryer: func() aws.Retryer { return aws.NopRetryer{} },
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	}
	f.reset()
	return f
}

func (f *fakeAWS) reset() {
	request := must(http.NewRequestWithContext(f.t.Context(), http.MethodPost, *f.cfg.BaseEndpoint+"/moto-api/reset", nil))
	_ = must(f.direct.RoundTrip(request)).Body.Close() //nolint:bodyclose // it is closed right here
}

var readOperation = regexp.MustCompile(`^(Get|List|Describe|Head)`)

func (f *fakeAWS) Do(request *http.Request) (*http.Response, error) {
	operation := awsmiddleware.GetOperationName(request.Context())
	if !readOperation.MatchString(operation) {
		f.writes = append(f.writes, operation)
	}
	if f.intercept != nil {
		if response, err := f.intercept(operation, request); response != nil || err != nil {
			return response, err
		}
	}
	return f.direct.RoundTrip(request)
}

func (f *fakeAWS) try(req Request) (Result, error) {
	f.writes = nil
	return Run(f.t.Context(), f.cfg, req, io.Discard)
}

func (f *fakeAWS) run(req Request) Result {
	f.t.Helper()
	result, err := f.try(req)
	if err != nil {
		f.t.Fatal(err)
	}
	return result
}

// wantSettled fails unless a further run neither writes nor reports a change.
func (f *fakeAWS) wantSettled(req Request) {
	f.t.Helper()
	if changes := changed(f.run(req)); len(changes) > 0 || len(f.writes) > 0 {
		f.t.Errorf("a further run reported %v and called %v", changes, f.writes)
	}
}

func changed(result Result) (kinds []string) {
	for _, change := range result.Changes {
		if change.Action != Unchanged {
			kinds = append(kinds, change.Kind)
		}
	}
	return kinds
}

func answer(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
