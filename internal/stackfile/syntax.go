package stackfile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseYAML returns the first document, and the first later one that holds anything. Either may be nil.
func parseYAML(content []byte) (first, later *yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for later == nil {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return first, nil, nil
		case err != nil:
			return nil, nil, err
		case first == nil:
			first = document.Content[0]
		case document.Content[0].ShortTag() != nullTag:
			later = &document
		}
	}
	return first, later, nil
}

var (
	yamlErrorStart = regexp.MustCompile(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?`)
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)
	codeFence      = regexp.MustCompile("(?m)^```")
	// hardSpace matches a no-break space where YAML needs a space, as text from a web page often has it.
	hardSpace = regexp.MustCompile(`(?m)^[^#"'\n]*[:-]\x{A0}|^ *\x{A0}`)
)

// yamlError splits the parser's error into its line, which is 0 if it names none, and its first message.
func yamlError(err error) (line int, message string) {
	if match := yamlErrorStart.FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	message, _, _ = strings.Cut(yamlErrorStart.ReplaceAllString(err.Error(), ""), "\n")
	return line, message
}

// syntaxProblem explains an error of parseYAML.
func syntaxProblem(content []byte, err error) Problem {
	for _, pasted := range []struct {
		pattern      *regexp.Regexp
		message, fix string
	}{
		{conflictMarker, "a merge conflict is marked here", "resolve it, and remove the markers"},
		{codeFence, "this is Markdown, not YAML", "remove the lines with ```"},
		{hardSpace, "this line has a no-break space (U+00A0)", "type its spaces again"},
	} {
		if at := pasted.pattern.FindIndex(content); at != nil {
			return Problem{Line: 1 + bytes.Count(content[:at[0]], []byte("\n")), Message: pasted.message, Fix: pasted.fix}
		}
	}
	line, message := yamlError(err)
	text := ""
	if !bytes.Contains(content, []byte("\n\x00")) { // UTF-16 cannot be cut into lines this way
		line, text = failingLine(content, err)
	}
	fix := "check the indentation, quotes and brackets here and just above"
	switch {
	case strings.Contains(message, "UTF-8") || strings.Contains(message, "Unicode"):
		fix = "save the file as UTF-8"
	case strings.Contains(message, "control characters"):
		fix = "remove the invisible character from this line, and save the file as UTF-8"
	case strings.Contains(message, "unknown anchor"):
		fix = "define the anchor with & above this line, or put text that starts with * in quotes"
	case strings.Contains(message, "max depth"):
		return Problem{Line: line, Message: tooDeep, Fix: nestLess}
	case strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
		fix = "indent with spaces instead of tabs"
	}
	return Problem{Line: line, Message: "not valid YAML: " + message, Fix: fix}
}

// failingLine finds the first line up to which the file fails as all of it does. The parser names no line for some
// errors, and for others the start of the enclosing section, which can be far above.
func failingLine(content []byte, whole error) (number int, text string) {
	var ends []int
	end := 0
	for line := range bytes.Lines(content) {
		end += len(line)
		ends = append(ends, end)
	}
	i := sort.Search(len(ends)-1, func(i int) bool {
		_, _, err := parseYAML(content[:ends[i]])
		return err != nil && err.Error() == whole.Error()
	})
	upTo := content[:ends[i]]
	return i + 1, string(upTo[bytes.LastIndexByte(upTo[:len(upTo)-1], '\n')+1:])
}
