package schema

import (
	_ "embed"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/keelson-platform/keelson/internal/stackfile"
)

// commentOf returns the comment of the field PACKAGE.TYPE:KEY, without the field's name.
type commentOf func(id string) string

// shippedJSON holds the comments of Keelson's own types, for a program that runs without their source.
//
//go:embed comments.json
var shippedJSON []byte

// shippedOr falls back on other for types that are not Keelson's.
func shippedOr(other commentOf) (commentOf, error) {
	var shipped map[string]string
	err := json.Unmarshal(shippedJSON, &shipped)
	return func(id string) string {
		if text, found := shipped[id]; found {
			return text
		}
		return other(id)
	}, err
}

// fromSource reads the comments of the running program's main module, whose root is dir. Where the source is missing
// or does not parse, keys have no description.
func fromSource(dir string) commentOf {
	module := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		module = info.Main.Path
	}
	comments, read := map[string]string{}, map[string]bool{}
	return func(id string) string {
		typ, _, _ := strings.Cut(id, ":")
		pkg := typ[:max(0, strings.LastIndex(typ, "."))]
		if folder, inside := strings.CutPrefix(pkg+"/", module+"/"); inside && !read[pkg] {
			read[pkg] = true
			readPackage(filepath.Join(dir, folder), pkg, comments)
		}
		return comments[id]
	}
}

func readPackage(folder, pkg string, into map[string]string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(folder, entry.Name()), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				readFields(spec.Type, pkg+"."+spec.Name.Name, into)
			}
		}
	}
}

// readFields reads the structs that a type's expression spells out.
func readFields(expression ast.Expr, owner string, into map[string]string) {
	ast.Inspect(expression, func(node ast.Node) bool {
		field, ok := node.(*ast.Field)
		if ok && field.Tag != nil && len(field.Names) > 0 {
			tag, _ := strconv.Unquote(field.Tag.Value) // the parser has checked it
			name, _ := stackfile.KeyOf(reflect.StructField{Tag: reflect.StructTag(tag)})
			into[owner+":"+name] = withoutName(field.Names[0].Name, field.Doc.Text()+field.Comment.Text())
			readFields(field.Type, owner+":"+name, into)
		}
		return !ok
	})
}

var (
	linkingVerb = regexp.MustCompile(`^(is|are|holds|lists) `)
	firstLetter = regexp.MustCompile(`^\[?\pL`)
)

// withoutName turns "Size is the number of nodes." into "The number of nodes."
func withoutName(name, comment string) string {
	text := strings.Join(strings.Fields(comment), " ")
	rest, named := strings.CutPrefix(text, name+" ")
	if !named {
		return text
	}
	return firstLetter.ReplaceAllStringFunc(linkingVerb.ReplaceAllString(rest, ""), strings.ToUpper)
}
