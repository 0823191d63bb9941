package sources

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keelson-platform/keelson/internal/client/chartdir"
)

// definition is a CustomResourceDefinition whose spec is carried along untouched.
type definition struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Name        string            `yaml:"name"`
		Labels      map[string]string `yaml:"labels,omitempty"`
		Annotations map[string]string `yaml:"annotations,omitempty"`
	} `yaml:"metadata"`
	Spec yaml.Node `yaml:"spec"`
}

const definitionKind = "CustomResourceDefinition"

// addCRDs adds the real chart's CRDs if there are any, and otherwise open ones for the declared kinds.
func addCRDs(files chartdir.Files, c Chart, reduced chartdir.Files) error {
	definitions, err := realDefinitions(reduced)
	if err != nil {
		return err
	}
	templated := c.CRDSwitch != "" || c.CRDsTemplated
	if len(definitions) == 0 {
		for _, crd := range c.CRDs {
			d, err := openDefinition(crd, templated)
			if err != nil {
				return err
			}
			definitions = append(definitions, d)
		}
	}
	for _, d := range definitions {
		name := path.Join("crds", path.Base(d.Metadata.Name)+".yaml")
		if templated {
			files["templates/"+name], err = d.template(c.CRDSwitch)
		} else {
			files[name], err = yaml.Marshal(d)
		}
		if err != nil {
			return fmt.Errorf("CRD %s: %w", d.Metadata.Name, err)
		}
	}
	return nil
}

func realDefinitions(reduced chartdir.Files) ([]*definition, error) {
	var definitions []*definition
	for _, name := range slices.Sorted(maps.Keys(reduced)) {
		if !strings.HasPrefix(name, "crds/") || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			continue
		}
		for decoder := yaml.NewDecoder(bytes.NewReader(reduced[name])); ; {
			d := &definition{}
			if err := decoder.Decode(d); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if d.Kind == definitionKind {
				definitions = append(definitions, d)
			}
		}
	}
	return definitions, nil
}

// openDefinition accepts any object of the kind.
func openDefinition(crd CRD, templated bool) (*definition, error) {
	if crd.Group == "" || crd.Kind == "" || crd.Plural == "" || len(crd.Versions) == 0 {
		return nil, fmt.Errorf("the kind %q that it provides needs a group, a name, a plural and a version", crd.Kind)
	}
	d := &definition{APIVersion: "apiextensions.k8s.io/v1", Kind: definitionKind}
	d.Metadata.Name = crd.Plural + "." + crd.Group
	d.Metadata.Annotations = map[string]string{}
	if templated {
		d.Metadata.Annotations["helm.sh/resource-policy"] = "keep"
	}
	if group := "." + crd.Group; strings.HasSuffix(group, ".k8s.io") || strings.HasSuffix(group, ".kubernetes.io") {
		// The API server demands this in the Kubernetes project's own groups.
		d.Metadata.Annotations["api-approved.kubernetes.io"] = "unapproved, a stand-in"
	}
	var versions []map[string]any
	for i, name := range crd.Versions {
		version := map[string]any{
			"name": name, "served": true, "storage": i == 0,
			"schema": map[string]any{
				"openAPIV3Schema": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true},
			},
		}
		// Argo CD writes the status of these two along with the rest of the object.
		if d.Metadata.Name != "applications.argoproj.io" && d.Metadata.Name != "appprojects.argoproj.io" {
			version["subresources"] = map[string]any{"status": map[string]any{}}
		}
		versions = append(versions, version)
	}
	scope := "Cluster"
	if crd.Namespaced {
		scope = "Namespaced"
	}
	return d, d.Spec.Encode(map[string]any{
		"group": crd.Group, "scope": scope, "versions": versions,
		"names": map[string]any{"kind": crd.Kind, "plural": crd.Plural},
	})
}

// template returns the definition as a Helm template, in which only the annotations depend on values.
func (d definition) template(crdSwitch string) ([]byte, error) {
	const slot = "keelson-annotations-go-here"
	own := map[string]string{}
	maps.Copy(own, d.Metadata.Annotations)
	annotations, err := json.Marshal(own)
	if err != nil {
		return nil, err
	}
	d.Metadata.Annotations = map[string]string{slot: slot}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&d), encoder.Close()); err != nil {
		return nil, err
	}
	text := strings.ReplaceAll(out.String(), "{{", `{{ "{{" }}`)
	text = strings.Replace(text, "  annotations:\n    "+slot+": "+slot,
		fmt.Sprintf(`  {{ include "standin.crdAnnotations" (list . %q) }}`, annotations), 1)
	if crdSwitch != "" {
		text = fmt.Sprintf("{{- if include \"standin.get\" (list . %q) }}\n%s{{ end }}\n", crdSwitch, text)
	}
	return []byte(text), nil
}
