package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/client/kube/kubetest"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
	"github.com/keelson-platform/keelson/internal/sandbox/toolchain"
)

var users = map[string]cloud.User{
	"viewer": {Name: "viewer", Policies: []cloud.Policy{{Name: "AmazonEKSViewPolicy"}}},
	"audit":  {Name: "audit", Policies: []cloud.Policy{{Name: "AmazonEKSAdminViewPolicy"}}},
	"team":   {Name: "team", Policies: []cloud.Policy{{Name: "AmazonEKSEditPolicy", Namespaces: []string{"team-*"}}}},
	"nobody": {Name: "nobody"},
}

// cluster is a test's view of a plane.
type cluster struct {
	*testing.T
	*Plane
}

const admission = "/apis/admissionregistration.k8s.io/v1"

func TestAControlPlane(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a real API server")
	}
	tools, err := toolchain.EnsureServers(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	plane, err := Start(t.Context(), Options{Dir: t.TempDir(), Tools: tools, Authenticate: func(token string) (cloud.User, error) {
		if user, ok := users[token]; ok {
			return user, nil
		}
		return cloud.User{}, errors.New("unknown")
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { cluster{t, plane}.check(plane.Stop()) }()
	for name, test := range map[string]func(cluster){
		"gives access policies their rights and no more":      accessPolicies,
		"holds pods back on request, and never pulls broken":  heldPods,
		"answers a Service's webhook only with a ready pod":   serviceWebhook,
		"really calls a webhook on loopback":                  loopbackWebhook,
		"deletes namespaces with an aggregated API installed": aggregatedAPI,
	} {
		t.Run(name, func(t *testing.T) { test(cluster{t, plane}) })
	}
}

func (c cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) create(path, manifest string) error {
	c.Helper()
	var object fields
	c.check(yaml.Unmarshal([]byte(manifest), &object))
	if strings.HasSuffix(path, "?dryRun=All") {
		return c.Client.DryRun().Create(c.Context(), kubetest.At(path), object, nil)
	}
	return c.Client.Create(c.Context(), kubetest.At(path), object, nil)
}

// until waits for what observe returns, or fails with, to contain want.
func (c cluster) until(want string, observe func() any) {
	c.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if got := fmt.Sprint(observe()); strings.Contains(got, want) {
			return
		} else if time.Now().After(deadline) {
			c.Fatalf("still waiting for %q in %s", want, got)
		}
	}
}

func (c cluster) untilShows(path, want string) {
	c.Helper()
	c.until(want, func() any {
		found, err := kubetest.Get(c.Context(), c.Client, path)
		raw, _ := json.Marshal(found) // it was decoded from JSON
		return fmt.Sprint(string(raw), err)
	})
}

// app makes a namespace with a Deployment and a Service, all of one name.
func (c cluster) app(name, image string, hold bool) {
	c.Helper()
	c.check(c.create("/api/v1/namespaces", fmt.Sprintf(`metadata: {name: %s, annotations: {%s: "%v"}}`, name, kubelet.HoldAnnotation, hold)))
	c.check(c.create("/apis/apps/v1/namespaces/"+name+"/deployments", fmt.Sprintf(`{metadata: {name: %s}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: %q}]}}}}`, name, image)))
	c.check(c.create("/api/v1/namespaces/"+name+"/services", fmt.Sprintf(
		`{metadata: {name: %s}, spec: {type: LoadBalancer, selector: {a: b}, ports: [{port: 443}]}}`, name)))
}

func (c cluster) release(namespace string) {
	c.check(c.Client.MergePatch(c.Context(), kube.Namespaces.Named(namespace), fields{"metadata": fields{"annotations": nil}}))
}

// guard sends a namespace's new Secrets to a webhook, and returns a function that tries to create one.
func (c cluster) guard(namespace, clientConfig string) func() any {
	c.check(c.create(admission+"/validatingwebhookconfigurations", fmt.Sprintf(`{metadata: {name: %[1]s}, webhooks: [{
  name: guard.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: %[2]s,
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[1]s}},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]}]}`, namespace, clientConfig)))
	return func() any {
		return c.create("/api/v1/namespaces/"+namespace+"/secrets?dryRun=All", "metadata: {name: x}")
	}
}

func accessPolicies(c cluster) {
	for _, test := range []struct {
		user, path string
		allowed    bool
	}{
		{"viewer", "/api/v1/pods", true}, {"viewer", "/api/v1/secrets", false}, {"audit", "/api/v1/secrets", true},
		{"team", "/api/v1/namespaces/team-a/secrets", true}, {"team", "/api/v1/namespaces/default/secrets", false},
		{"team", "/api/v1/pods", false}, {"team", "/apis/" + rbac + "/namespaces/team-a/roles", false}, {"nobody", "/api/v1/pods", false},
	} {
		client, err := kube.Connect(string(c.KubeconfigFor(test.user, "default")))
		c.check(err)
		if _, err := kubetest.Get(c.Context(), client, test.path); test.allowed && err != nil || !test.allowed && !kube.IsForbidden(err) {
			c.Errorf("%+v: got %v", test, err)
		}
	}
}

func heldPods(c cluster) {
	c.app("broken", "app:broken", false)
	c.app("held", "app:1", true)
	c.check(c.create("/apis/batch/v1/namespaces/held/jobs",
		`{metadata: {name: hook}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`))
	c.untilShows("/api/v1/namespaces/broken/pods", "ImagePullBackOff")
	c.untilShows("/api/v1/namespaces/held/pods?labelSelector=a", "held by")
	c.untilShows("/api/v1/namespaces/held/pods?labelSelector=job-name", "held by")
	c.release("held")
	c.untilShows("/apis/apps/v1/namespaces/held/deployments/held", `"availableReplicas":1`)
	c.untilShows("/apis/batch/v1/namespaces/held/jobs/hook", `"succeeded":1`)
	c.untilShows("/api/v1/namespaces/held/services/held", "held.held.elb.invalid")
}

func serviceWebhook(c cluster) {
	c.app("hook", "app:1", true)
	try := c.guard("hook", "{service: {namespace: hook, name: hook}}")
	c.until("no endpoints available", try)
	c.release("hook")
	c.until("<nil>", try)
	c.untilShows(admission+"/validatingwebhookconfigurations/hook", `"caBundle":"`)
	c.check(c.Client.Delete(c.Context(), kube.Deployments.In("hook").Named("hook")))
	c.until("no endpoints available", try)
}

func loopbackWebhook(c cluster) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		_ = json.NewDecoder(r.Body).Decode(&review)
		writeJSON(w, fields{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": fields{
			"uid": review.Request.UID, "allowed": false, "status": fields{"message": "the real webhook spoke"},
		}})
	}))
	defer server.Close()
	bundle, err := json.Marshal(encodePEM("CERTIFICATE", server.Certificate().Raw))
	c.check(err)
	c.check(c.create("/api/v1/namespaces", "metadata: {name: real}"))
	c.until("the real webhook spoke", c.guard("real", fmt.Sprintf("{url: %q, caBundle: %s}", server.URL, bundle)))
}

func aggregatedAPI(c cluster) {
	const services = "/apis/apiregistration.k8s.io/v1/apiservices"
	c.app("metrics", "app:1", false)
	c.check(c.create(services, `{metadata: {name: v1beta1.metrics.k8s.io}, spec: {group: metrics.k8s.io, version: v1beta1,
  groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: {namespace: metrics, name: metrics}}}`))
	c.untilShows(services+"/v1beta1.metrics.k8s.io", "all checks passed")
	c.app("doomed", "app:1", false)
	c.untilShows("/api/v1/namespaces/doomed/pods", `"phase":"Running"`)
	c.check(c.Client.Delete(c.Context(), kube.Namespaces.Named("doomed")))
	c.untilShows("/api/v1/namespaces/doomed", `"doomed" not found`)
}
