package stackfile

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// editor proposes places for a new entry in a file's text. The parser says where a node starts but not where it ends,
// so a proposal may be wrong, and Insert tries each.
type editor struct {
	text string
	// step is the file's indentation.
	step int
	// at is the value that gets the entry. It is that of key, in the map parent.
	parent, key, at *yaml.Node
	// block is the entry as lines without indentation, and flow as it stands between braces.
	block, flow string
}

// nothing matches the ways to write a section that has no keys.
var nothing = regexp.MustCompile(`^(~|null|Null|NULL|""|''|\{[ \t]*\})?`)

// edits returns the file with the entry in each place that may be right, the best first.
func (e *editor) edits() []string {
	isMap := e.at.Kind == yaml.MappingNode
	switch {
	case isMap && len(e.at.Content) > 0 && e.at.Style&yaml.FlowStyle == 0:
		return e.intoBlock()
	case isMap && len(e.at.Content) > 0:
		return e.intoFlow()
	case isMap:
		brace := e.offset(e.at)
		brace += strings.IndexByte(e.text[brace:], '{') + 1
		return append(e.intoNothing(), e.text[:brace]+e.flow+e.text[brace:])
	case e.at.Kind == yaml.ScalarNode && (e.at.ShortTag() == nullTag || e.at.Value == ""):
		return e.intoNothing()
	}
	return nil
}

// oneWord matches a value without spaces, an alias or nothing, after the anchor that it may have.
var oneWord = regexp.MustCompile(`^(&\S+[ \t]+)?("[^"\n]*"|'[^'\n]*'|[^\s,}#]*)`)

// overwrite puts a text in the place of the key's value.
func (e *editor) overwrite() []string {
	start := e.offset(e.at)
	found := oneWord.FindStringSubmatch(e.text[start:])
	before := e.text[:start] + found[1]
	if strings.HasSuffix(before, ":") {
		before += " "
	}
	return []string{before + strings.TrimSpace(e.block) + e.text[start+len(found[0]):]}
}

// intoBlock puts the entry after the map's last line, and so before the comments of what follows, or else first.
func (e *editor) intoBlock() []string {
	first, last := e.at.Content[0], e.at.Content[len(e.at.Content)-2]
	indent := first.Column - 1
	end := e.lineStart(last.Line)
	next := end
	for line := range strings.Lines(e.text[end:]) {
		next += len(line)
		content := strings.TrimSpace(line)
		if inside := len(line)-len(strings.TrimLeft(line, " ")) >= indent; content != "" && inside {
			end = next
		} else if content != "" && content[0] != '#' {
			break
		}
	}
	return []string{e.withLines(e.text, end, indent), e.withLines(e.text, e.lineStart(first.Line), indent)}
}

// intoFlow puts the entry before the map's closing brace, or else first. It gets a line of its own if the first key has one.
func (e *editor) intoFlow() (edits []string) {
	first, last, depth := e.at.Content[0], e.at, 0
	for ; len(last.Content) > 0; depth++ {
		last = last.Content[len(last.Content)-1]
	}
	comma := ", "
	if first.Line > e.at.Line {
		comma = "," + e.newline() + strings.Repeat(" ", first.Column-1)
	}
	from := e.offset(last)
	for range depth + 1 + strings.Count(last.Value, "}") {
		from += strings.IndexByte(e.text[from:], '}') + 1
		end := len(strings.TrimRight(e.text[:max(from-1, 0)], " \t\r\n"))
		if line := e.text[strings.LastIndexByte(e.text[:end], '\n')+1 : end]; !strings.Contains(line, "#") { // a comment would take the comma
			edits = append(edits, e.text[:end]+comma+e.flow+e.text[end:])
		}
	}
	start := e.offset(first)
	return append(edits, e.text[:start]+e.flow+comma+e.text[start:])
}

// intoNothing puts the entry in the place of a null, an empty text or an empty map.
func (e *editor) intoNothing() []string {
	start := e.offset(e.at)
	before, after := strings.TrimRight(e.text[:start], " \t"), e.text[start+len(nothing.FindString(e.text[start:])):]
	if e.parent.Style&yaml.FlowStyle != 0 {
		return []string{before + " {" + e.flow + "}" + after}
	}
	rest, _, ended := strings.Cut(after, "\n")
	end := len(before) + len(rest)
	if ended {
		end++
	}
	return []string{e.withLines(before+after, end, e.key.Column-1+e.step)}
}

// withLines returns a text with the entry's lines at an offset, which starts a line or ends the text.
func (e *editor) withLines(text string, offset, indent int) string {
	var lines strings.Builder
	if !strings.HasSuffix(text[:offset], "\n") {
		lines.WriteString("\n")
	}
	for line := range strings.Lines(e.block) {
		lines.WriteString(strings.Repeat(" ", indent) + line)
	}
	return text[:offset] + strings.ReplaceAll(lines.String(), "\n", e.newline()) + text[offset:]
}

func (e *editor) newline() string {
	if strings.Contains(e.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (e *editor) lineStart(number int) (offset int) {
	for range number - 1 {
		offset += strings.IndexByte(e.text[offset:], '\n') + 1
	}
	return offset
}

// offset returns where a node starts. The parser counts columns in characters.
func (e *editor) offset(n *yaml.Node) int {
	start, column := e.lineStart(n.Line), 0
	for i := range e.text[start:] {
		if column++; column == n.Column {
			return start + i
		}
	}
	return len(e.text)
}
