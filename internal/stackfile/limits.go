package stackfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 2 << 20

// Limits on a file once its aliases are expanded.
const (
	maxDepth = 64
	maxNodes = 500_000
	maxText  = 8 * MaxSize
	// maxKeys is for one map, where Pulumi's parser compares each key with every other.
	maxKeys = 10_000
)

var tooDeep = fmt.Sprintf("the file is nested deeper than %d levels", maxDepth)

const (
	nestLess     = "nest less, and use no alias inside its own anchor"
	fewerAliases = "use fewer aliases, and put what all clusters share into keelson:addons and keelson:nodeGroups"
)

// usage is how much of the limits has been used.
type usage struct {
	nodes, text, depth int
	stopped            bool
}

// count stops the builder at the first node that exceeds a limit.
func (b *builder) count(y *yaml.Node, path []string) {
	b.nodes, b.text = b.nodes+1, b.text+len(y.Value)
	if b.stopped {
		return
	}
	section := path[:min(len(path), 3)]
	switch {
	case b.depth > maxDepth:
		b.refuse(y, section, nestLess, "%s", tooDeep)
	case b.nodes > maxNodes:
		b.refuse(y, section, fewerAliases, "with its aliases expanded, the file holds more than %d values", maxNodes)
	case b.text > maxText:
		b.refuse(y, section, fewerAliases, "with its aliases expanded, the file holds more than %d MiB", maxText>>20)
	case y.Kind == yaml.MappingNode && len(y.Content) > 2*maxKeys:
		b.refuse(y, path, "remove some", "this map has more than %d keys", maxKeys)
	default:
		return
	}
	b.stopped = true
}
