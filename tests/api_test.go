package tests

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/keelson-platform/keelson/stacks"
)

// api is what the public packages export, read from their source.
type api struct {
	pkg                 string
	lines, undocumented []string
}

// aliased holds what callers see of the plain types that are declared below the public packages, and aliased there.
var aliased = map[string]string{"gitops.Delivery": reflect.TypeFor[stacks.Delivery]().Kind().String()}

func parseAll(t *testing.T, patterns ...string) map[string]*ast.File {
	files := map[string]*ast.File{}
	for _, pattern := range patterns {
		names, err := filepath.Glob(filepath.Join("..", pattern))
		must(t, err)
		for _, name := range names {
			files[name], err = parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
			must(t, err)
		}
	}
	return files
}

func TestTheExportedAPIStaysAndIsDocumented(t *testing.T) {
	var a api
	for name, file := range parseAll(t, "charts/*.go", "command/*.go", "components/*/*.go", "keelsontest/*.go", "stacks/*.go") {
		if a.pkg = file.Name.Name; !strings.HasSuffix(name, "_test.go") {
			for _, declaration := range file.Decls {
				a.declaration(declaration)
			}
		}
	}
	wantListKept(t, "testdata/api.txt", a.lines, nil, "Teams' projects would stop compiling: restore them, and add the new form beside the old.")
	if len(a.undocumented) > 0 {
		t.Errorf("these have no comment: %q", a.undocumented)
	}
}

func TestTheExamplesNeedNothingInternal(t *testing.T) {
	files := parseAll(t, "examples/*.go", "examples/*/*.go")
	if len(files) == 0 {
		t.Fatal("there are no examples")
	}
	for name, file := range files {
		if slices.ContainsFunc(file.Imports, func(i *ast.ImportSpec) bool { return strings.Contains(i.Path.Value, "/internal/") }) {
			t.Errorf("%s imports an internal package, which another module cannot", name)
		}
	}
}

func (a *api) add(name, detail string, documented bool) {
	a.lines = append(a.lines, strings.TrimSpace(a.pkg+"."+name+" "+detail))
	if !documented {
		a.undocumented = append(a.undocumented, a.pkg+"."+name)
	}
}

func (a *api) declaration(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		name := d.Name.Name
		if d.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*") + "." + name
		}
		if d.Name.IsExported() && ast.IsExported(name) {
			a.add(name, describeType(d.Type), d.Doc != nil)
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range s.Names {
					if name.IsExported() {
						a.add(name.Name, d.Tok.String(), d.Doc != nil || s.Doc != nil)
					}
				}
			case *ast.TypeSpec:
				if s.Name.IsExported() {
					a.typeSpec(s, d.Doc != nil || s.Doc != nil)
				}
			}
		}
	}
}

func (a *api) typeSpec(s *ast.TypeSpec, documented bool) {
	structure, isStruct := s.Type.(*ast.StructType)
	if !isStruct {
		described := describeType(s.Type)
		a.add(s.Name.Name, cmp.Or(aliased[described], described), documented)
		return
	}
	a.add(s.Name.Name, "struct", documented)
	for _, field := range structure.Fields.List {
		if len(field.Names) == 0 {
			a.add(s.Name.Name, "embeds "+describeType(field.Type), true)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				a.add(s.Name.Name+"."+name.Name, describeType(field.Type), true)
			}
		}
	}
}

// describeType leaves out the names of parameters, which callers do not depend on.
func describeType(e ast.Expr) string {
	ast.Inspect(e, func(node ast.Node) bool {
		if f, is := node.(*ast.FuncType); is {
			for _, list := range []*ast.FieldList{f.Params, f.Results} {
				if list == nil {
					continue
				}
				var unnamed []*ast.Field
				for _, field := range list.List {
					unnamed = append(unnamed, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
				}
				list.List = unnamed
			}
		}
		return true
	})
	return types.ExprString(e)
}
