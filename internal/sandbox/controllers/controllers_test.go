package controllers

import (
	"slices"
	"strings"
	"testing"
)

func TestAnImagesTagIsItsModulesVersion(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0", 64)
	for image, want := range map[string]string{
		"public.ecr.aws/karpenter/controller:1.14.1" + digest:                  "github.com/aws/karpenter-provider-aws@v1.14.1",
		"mirror.example.com/registry.k8s.io/external-dns/external-dns:v0.20.0": "sigs.k8s.io/external-dns@v0.20.0",
		"public.ecr.aws/eks/aws-load-balancer-controller:v3.5.0":               "sigs.k8s.io/aws-load-balancer-controller/v3@v3.5.0",
	} {
		builds, reasons := Among([]string{image})
		if len(builds) != 1 || len(reasons) > 0 || builds[0].Image != image || builds[0].Source.Module+"@"+builds[0].Source.Version != want {
			t.Errorf("%s gives %+v and %q, want %s", image, builds, reasons, want)
		}
	}
}

func TestOnlyTheTablesImagesAreBuilt(t *testing.T) {
	builds, reasons := Among([]string{"reg.kyverno.io/kyverno/kyverno-cli:v1.19.0", "example.com/not-kyverno/kyverno:v1.19.0", "redis:8.0.0"})
	if len(builds)+len(reasons) > 0 {
		t.Errorf("got %+v and %q", builds, reasons)
	}
}

// Go would take "latest" or "v1.19" for a query, and build some other version than the pod's.
func TestATagThatIsNoVersionOfTheModuleIsReported(t *testing.T) {
	for _, image := range []string{
		"ghcr.io/kyverno/kyverno:latest", "ghcr.io/kyverno/kyverno:v1.19", "ghcr.io/kyverno/kyverno@sha256:" + strings.Repeat("0", 64),
		"public.ecr.aws/eks/aws-load-balancer-controller:v2.13.0",
	} {
		builds, reasons := Among([]string{image})
		if len(builds) > 0 || !slices.ContainsFunc(reasons, func(reason string) bool { return strings.Contains(reason, image) }) {
			t.Errorf("%s gives %+v and %q", image, builds, reasons)
		}
	}
}
