package chartdir

import (
	"regexp"
	"strings"
)

var (
	// reference matches .Values.a.b, and index .Values.a "b" "c".
	reference = regexp.MustCompile(`\.Values((?:\)?\.\w+)*)((?: +"[^"]+")*)`)
	fieldName = regexp.MustCompile(`[."]([A-Za-z_]\w*)`)
	// printsAll matches what uses every key of a map, whatever its name.
	printsAll = regexp.MustCompile(`\b(range|keys|omit|(must)?[tT]o(Yaml|YamlPretty|Json|RawJson|PrettyJson|Toml))\b`)
	// printsDot matches the same, applied to the subject of an enclosing `with`.
	printsDot = regexp.MustCompile(`\b(to[A-Z]\w+|range|omit|:=) \.[\s)}]|\s\. *\| *to[A-Z]`)
	testsOnly = regexp.MustCompile(`^-?\s*(else\s+)?if\b`)
	opensWith = regexp.MustCompile(`^-?\s*with\b`)
	endsBlock = regexp.MustCompile(`^-?\s*end\b`)
)

// addTemplates adds the values that templates read, which include those that values.yaml does not document.
func (s *shape) addTemplates(files Files) {
	for name, content := range files {
		if strings.HasPrefix(name, "templates/") {
			s.addTemplate(string(content))
		}
	}
}

func (s *shape) addTemplate(text string) {
	actions := actionsOf(text)
	for i, action := range actions {
		for _, m := range fieldName.FindAllStringSubmatch(action, -1) {
			s.words[m[1]] = true
		}
		if strings.Contains(action, ".Values") {
			s.addAction(action, actions[i+1:])
		}
	}
}

func (s *shape) addAction(action string, following []string) {
	for _, m := range reference.FindAllStringSubmatch(action, -1) {
		path := strings.FieldsFunc(m[1], func(r rune) bool { return r == '.' || r == ')' })
		target := s.at(path...)
		if quoted := strings.Fields(strings.ReplaceAll(m[2], `"`, "")); len(quoted) > 0 && picksKeys(action, m[0]) {
			target = target.at(quoted...)
		}
		switch {
		case testsOnly.MatchString(action):
		case printsAll.MatchString(action), opensWith.MatchString(action) && blockPrintsDot(following):
			target.free = true
		default:
			target.passed = true
		}
	}
}

// picksKeys tells whether the strings after a reference are keys within it.
func picksKeys(action, ref string) bool {
	before, _, _ := strings.Cut(action, ref)
	before = strings.TrimRight(before, " $(")
	return strings.HasSuffix(before, "index") || strings.HasSuffix(before, "get") || strings.HasSuffix(before, "hasKey")
}

// blockPrintsDot looks at the start of a `with` block, up to the first end or nested `with`.
func blockPrintsDot(actions []string) bool {
	for _, action := range actions {
		if endsBlock.MatchString(action) || opensWith.MatchString(action) {
			return false
		}
		if printsDot.MatchString(" " + action + " ") {
			return true
		}
	}
	return false
}

// actionsOf returns what stands between each {{ and the next }}.
func actionsOf(template string) []string {
	var actions []string
	for {
		_, rest, found := strings.Cut(template, "{{")
		if !found {
			return actions
		}
		var action string
		action, template, _ = strings.Cut(rest, "}}")
		actions = append(actions, action)
	}
}
