package chartcheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// podPaths says where each kind of workload has its pod.
var podPaths = map[string][]string{
	"Pod.":             nil,
	"Deployment.apps":  {"spec", "template"},
	"StatefulSet.apps": {"spec", "template"},
	"DaemonSet.apps":   {"spec", "template"},
	"ReplicaSet.apps":  {"spec", "template"},
	"Job.batch":        {"spec", "template"},
	"CronJob.batch":    {"spec", "jobTemplate", "spec", "template"},
}

// workload, pod and container hold the fields that values commonly reach, with the types that Kubernetes gives them.
// Its own types are in k8s.io/api, which has none of the rules and is slow to compile.
type workload struct {
	Spec struct {
		Replicas *int32                `json:"replicas"`
		Selector *metav1.LabelSelector `json:"selector"`
		Claims   []struct {
			Metadata named `json:"metadata"`
		} `json:"volumeClaimTemplates"`
	} `json:"spec"`
}

type pod struct {
	Metadata struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Containers     []container       `json:"containers"`
		InitContainers []container       `json:"initContainers"`
		Volumes        []named           `json:"volumes"`
		PullSecrets    []named           `json:"imagePullSecrets"`
		NodeSelector   map[string]string `json:"nodeSelector"`
		Affinity       struct{}          `json:"affinity"`
		Spread         []struct{}        `json:"topologySpreadConstraints"`
		Tolerations    []variable        `json:"tolerations"`
	} `json:"spec"`
}

type container struct {
	Name      string     `json:"name"`
	Image     string     `json:"image"`
	Command   []string   `json:"command"`
	Args      []string   `json:"args"`
	Env       []variable `json:"env"`
	Mounts    []named    `json:"volumeMounts"`
	Resources struct {
		Requests map[string]any `json:"requests"`
		Limits   map[string]any `json:"limits"`
	} `json:"resources"`
	Ports []struct {
		Number int32 `json:"containerPort"`
	} `json:"ports"`
}

type named struct {
	Name string `json:"name"`
}

type variable struct {
	Value string `json:"value"`
}

// flaw is a reason for which the API server refuses a workload.
type flaw struct {
	Text string
	// RarelyApplied is true for a hook that only runs at some later time, such as an upgrade or a removal.
	RarelyApplied bool
}

// flawsOf returns nothing for an object that is no workload. It finds the common mistakes, and not all.
func flawsOf(object addon.Object) (flaws []flaw) {
	kind := addon.KindOf(object)
	path, isWorkload := podPaths[kind.String()]
	if !isWorkload {
		return nil
	}
	var w workload
	var p pod
	var reasons []string
	if err := errors.Join(decode(object, &w, nil), decode(tree.Get[any](object, path...), &p, path)); err != nil {
		reasons = strings.Split(err.Error(), "\n")
	} else {
		reasons = slices.Concat(w.check(kind, p), p.check(w))
	}
	hook := hookOf(object)
	for _, reason := range reasons {
		flaws = append(flaws, flaw{
			Text:          fmt.Sprintf("%s %s: %s", kind.Name, tree.Get[string](object, "metadata", "name"), reason),
			RarelyApplied: hook != "" && !strings.Contains(hook, "-install"),
		})
	}
	return flaws
}

func hookOf(object addon.Object) string {
	return tree.Get[string](object, "metadata", "annotations", "helm.sh/hook")
}

// decode names the first field that has the wrong type, without its value.
func decode(node, into any, path []string) error {
	text, err := json.Marshal(node)
	if err == nil {
		err = kubejson.Unmarshal(text, into)
	}
	var wrong *json.UnmarshalTypeError
	if !errors.As(err, &wrong) {
		return err
	}
	wanted := map[reflect.Kind]string{reflect.String: "text, in quotes", reflect.Int32: "a whole number", reflect.Slice: "a list"}[wrong.Type.Kind()]
	if wanted == "" {
		wanted = "a map"
	}
	found, _, _ := strings.Cut(wrong.Value, " ")
	return fmt.Errorf("%s has a JSON %s where Kubernetes wants %s", strings.Join(slices.Concat(path, []string{wrong.Field}), "."), found, wanted)
}

func (w workload) check(kind addon.Kind, p pod) (reasons []string) {
	if kind.Group != "apps" {
		return nil
	}
	if w.Spec.Replicas != nil && *w.Spec.Replicas < 0 && kind.Name != "DaemonSet" {
		reasons = append(reasons, "its replicas are negative")
	}
	if selector, err := metav1.LabelSelectorAsSelector(w.Spec.Selector); err != nil || !selector.Matches(labels.Set(p.Metadata.Labels)) {
		reasons = append(reasons, "its selector does not match the labels of its pods")
	}
	return reasons
}

func (p pod) check(w workload) (reasons []string) {
	for _, key := range slices.Sorted(maps.Keys(p.Metadata.Labels)) {
		if len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(p.Metadata.Labels[key])) > 0 {
			reasons = append(reasons, fmt.Sprintf("the label %q must have up to 63 letters, digits, dots, hyphens and underscores", key))
		}
	}
	if len(p.Spec.Containers) == 0 {
		reasons = append(reasons, "it has no containers")
	}
	volumes := p.Spec.Volumes
	for _, claim := range w.Spec.Claims {
		volumes = append(volumes, claim.Metadata)
	}
	seen := map[string]bool{}
	for _, c := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if seen[c.Name] || len(validation.IsDNS1123Label(c.Name)) > 0 {
			reasons = append(reasons, fmt.Sprintf("container %q needs a name of its own, of lower-case letters, digits and hyphens", c.Name))
		}
		seen[c.Name] = true
		for _, reason := range c.check(volumes) {
			reasons = append(reasons, "container "+c.Name+" "+reason)
		}
	}
	return reasons
}

func (c container) check(volumes []named) (reasons []string) {
	if c.Image == "" {
		reasons = append(reasons, "has no image")
	}
	for _, mount := range c.Mounts {
		if !slices.Contains(volumes, mount) {
			reasons = append(reasons, fmt.Sprintf("mounts the volume %q, which the pod lacks", mount.Name))
		}
	}
	for _, port := range c.Ports {
		if len(validation.IsValidPortNum(int(port.Number))) > 0 {
			reasons = append(reasons, "has a containerPort that is not between 1 and 65535")
		}
	}
	requests, badRequests := quantities(c.Resources.Requests)
	limits, badLimits := quantities(c.Resources.Limits)
	for _, name := range sortedSet(slices.Concat(badRequests, badLimits)) {
		reasons = append(reasons, "has an amount of "+name+" that is not written like 100m, 2 or 512Mi")
	}
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if limit, limited := limits[name]; limited && requests[name].Cmp(*limit) > 0 {
			reasons = append(reasons, fmt.Sprintf("requests %s of %s, which is more than its limit of %s", requests[name], name, limit))
		}
	}
	return reasons
}

// quantities returns the amounts that can be read, and the names of those that cannot.
func quantities(amounts map[string]any) (read map[string]*resource.Quantity, bad []string) {
	read = map[string]*resource.Quantity{}
	for name, amount := range amounts {
		if quantity, err := resource.ParseQuantity(strings.TrimSpace(fmt.Sprint(amount))); err == nil {
			read[name] = &quantity
		} else {
			bad = append(bad, name)
		}
	}
	return read, bad
}
