package diff

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/names"
	"github.com/keelson-platform/keelson/internal/offline/plan"
)

func TestASideInMemoryIsTheSameAsOneThatAnotherProgramHasPrinted(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	planned, err := plan.OfProgram(func(ctx *pulumi.Context) error {
		code := pulumi.NewAssetArchive(map[string]any{"main.py": pulumi.NewStringAsset("pass")})
		return ctx.RegisterResource("test:index:Function", "f", pulumi.Map{"layers": pulumi.Array{code}, "size": pulumi.Int(3)}, &pulumi.CustomResourceState{})
	}, "dev", names.Account{}, nil)
	must(err)
	planned.Clusters["shop"] = plan.Cluster{}
	encoded, err := json.Marshal(planned)
	must(err)
	var printed plan.Plan
	must(json.Unmarshal(encoded, &printed))

	rendered := t.TempDir()
	dir := filepath.Join(rendered, "clusters", "shop", "a")
	must(os.MkdirAll(dir, 0o700))
	must(os.WriteFile(filepath.Join(dir, "values.yaml"), []byte("{vpc: (VPC id), replicas: 2, affinity: null}"), 0o600))
	must(os.WriteFile(filepath.Join(dir, "objects.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: (VPC id)}}"), 0o600))
	vpc := late.Mark("VPC id")
	inMemory := func(string) ([]Content, error) {
		return []Content{{
			Addon: "a", Values: object{"vpc": vpc, "replicas": int64(2), "affinity": nil},
			Objects: []object{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": object{"name": vpc}}},
		}}, nil
	}

	base, err := Read(Output{Plan: &printed, Contents: ContentsIn(rendered)}, time.Time{})
	must(err)
	head, err := Read(Output{Plan: planned, Contents: inMemory}, time.Time{})
	must(err)
	if len(head.stack) != 1 || len(head.clusters["shop"]) != 4 {
		t.Fatalf("the stack has %v, and its cluster %v", head.stack, head.clusters)
	}
	result, err := Compare(t.Context(), base, head, "")
	if must(err); result.Differs() {
		t.Errorf("they differ: %+v", result)
	}
}

func TestClustersShareARenderingAndGetTheirOwnNamesBack(t *testing.T) {
	s := Side{account: names.Account{ID: "111111111111", Region: "us-east-1"}, clusters: map[string]things{}, names: map[string]string{}}
	values, manifest := Subject{Kind: Values, Addon: "x"}, Subject{Kind: Manifest, Addon: "x"}
	for _, key := range []string{"a", "b"} {
		name := names.Cluster("dev", key)
		s.names[key], s.clusters[key] = name, things{
			{Kind: Addon, Addon: "x"}: {"chart": "x"},
			values:                    {"name": name, "queue": names.InterruptionQueue(name), "bucket": s.account.BackupBucket(name)},
		}
	}
	shared := s.rendering("a", "x")
	if other := s.rendering("b", "x"); other != shared {
		t.Fatalf("the clusters are rendered with %s and %s", shared.Values, other.Values)
	}
	var echoed object
	if err := json.Unmarshal([]byte(shared.Values), &echoed); err != nil {
		t.Fatal(err)
	}
	s.giveManifests([]string{"a", "b"}, things{manifest: echoed})
	for key, has := range s.clusters {
		if !maps.Equal(has[manifest], has[values]) {
			t.Errorf("%s gets %v, want %v", key, has[manifest], has[values])
		}
	}
}
