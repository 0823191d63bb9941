package kubelet

import (
	"slices"
	"strconv"
)

// placement is what a pod's spec asks of a node. Affinity between pods and spreading are left out.
type placement struct {
	NodeSelector map[string]string
	Affinity     struct {
		NodeAffinity struct {
			RequiredDuringSchedulingIgnoredDuringExecution struct{ NodeSelectorTerms []term }
		}
	}
	Tolerations []taint
}

type term struct{ MatchExpressions, MatchFields []requirement }

type requirement struct {
	Key, Operator string
	Values        []string
}

// taint also serves as a toleration, which alone has an operator.
type taint struct{ Key, Operator, Value, Effect string }

// nameField is the field by which a DaemonSet's pod names its node. It counts as a label here.
const nameField = "metadata.name"

// selects reports whether a node's labels meet the requirements for the keys that count.
func (p placement) selects(labels map[string]string, counts func(key string) bool) bool {
	fails := func(r requirement) bool { return counts(r.Key) && !r.holds(labels) }
	for key, value := range p.NodeSelector {
		if fails(requirement{key, "In", []string{value}}) {
			return false
		}
	}
	terms := p.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	return len(terms) == 0 || slices.ContainsFunc(terms, func(t term) bool {
		return !slices.ContainsFunc(slices.Concat(t.MatchExpressions, t.MatchFields), fails)
	})
}

func (r requirement) holds(labels map[string]string) bool {
	value, exists := labels[r.Key]
	switch r.Operator {
	case "In", "NotIn":
		return (exists && slices.Contains(r.Values, value)) == (r.Operator == "In")
	case "Exists", "DoesNotExist":
		return exists == (r.Operator == "Exists")
	}
	number, err := strconv.Atoi(value)
	bound, _ := strconv.Atoi(r.Values[0]) // The API server admits Gt and Lt only with one value.
	return err == nil && (r.Operator == "Gt" && number > bound || r.Operator == "Lt" && number < bound)
}

func (p placement) repelledBy(t taint) bool {
	return t.Effect != "PreferNoSchedule" && !slices.ContainsFunc(p.Tolerations, func(o taint) bool {
		return (o.Key == "" || o.Key == t.Key) && (o.Effect == "" || o.Effect == t.Effect) && (o.Operator == "Exists" || o.Value == t.Value)
	})
}

// fit reports whether there is room for all that the pods' containers request.
func fit(room Amounts, pods ...Pod) bool {
	requested := map[string]int64{"pods": 1000 * int64(len(pods))}
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			for name, amount := range container.Resources.Requests {
				requested[name] += amount.MilliValue()
			}
		}
	}
	for name, milli := range requested {
		if available := room[name]; milli > available.MilliValue() {
			return false
		}
	}
	return true
}
