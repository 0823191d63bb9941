package diff

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/base/delta"
	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// ciphertexts returns a stack file's encrypted values, by key.
func ciphertexts(content []byte) (map[string]string, error) {
	var file struct{ Config map[string]any }
	if err := yaml.Unmarshal(content, &file); err != nil {
		return nil, err
	}
	found := map[string]string{}
	for key, path := range stackfile.Parse("", content).Secrets() {
		node := file.Config[stackfile.Namespace+path[0]]
		for _, name := range path[1:] {
			if below := child(node, name); below != nil { // otherwise all that holds it stands for it
				node = below
			}
		}
		found[key] = fmt.Sprint(node)
	}
	return found, nil
}

func child(node any, name string) any {
	list, _ := node.([]any)
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(list) {
		return list[i]
	}
	return tree.Get[any](node, name)
}

// followRenames gives the base's secrets the keys that they have in the head, where their clusters may be renamed.
func followRenames(base *Side, head Side) {
	const clusters = stackfile.Namespace + "clusters."
	var pairs []string
	for key := range head.clusters {
		if was, now := base.renames.FileKey(key), head.renames.FileKey(key); was != now {
			pairs = append(pairs, clusters+was+".", clusters+now+".")
		}
	}
	if len(pairs) == 0 {
		return
	}
	rename, ciphertexts := strings.NewReplacer(pairs...), map[string]string{}
	for key, text := range base.ciphertexts {
		ciphertexts[rename.Replace(key)] = text
	}
	base.ciphertexts = ciphertexts
	base.replace(rename)
}

// markChangedSecrets rewords the placeholder of each secret that was encrypted anew, so that whatever uses it differs.
func markChangedSecrets(base, head Side) {
	var pairs []string
	for key, now := range head.ciphertexts {
		if was, had := base.ciphertexts[key]; had && was != now {
			placeholder := late.Describe(late.Secret(key))
			pairs = append(pairs, placeholder, "(changed "+placeholder[1:])
			// The plan does not say which secret a resource uses.
			base.stack[Subject{Kind: Secret, Name: key}] = object{"value": delta.Hidden{Value: was}}
			head.stack[Subject{Kind: Secret, Name: key}] = object{"value": delta.Hidden{Value: now}}
		}
	}
	if len(pairs) > 0 {
		head.replace(strings.NewReplacer(pairs...))
	}
}

// replace changes the texts in all that the clusters have.
func (s Side) replace(r *strings.Replacer) {
	for _, has := range s.clusters {
		for subject, o := range has {
			has[subject] = replaceIn(o, r)
		}
	}
}

// replaceIn copies a tree only if one of its texts changes.
func replaceIn(o object, r *strings.Replacer) object {
	if !changedBy(o, r) {
		return o
	}
	return tree.Get[object](tree.MapStrings(o, r.Replace))
}

func changedBy(o object, r *strings.Replacer) (changed bool) {
	tree.EachString(o, func(text string) { changed = changed || r.Replace(text) != text })
	return changed
}
