package chartdir

import (
	"regexp"
	"strings"
)

var (
	keyLine       = regexp.MustCompile(`^( *)["']?([\w./-]+)["']? *:(?: +([^#\s].*)?|$)`)
	commentedLine = regexp.MustCompile(`^( *)#+( *)["']?([a-z][\w./-]*)["']?:(?:\s|$)`)
)

// level is a key that the lines below may be nested in.
type level struct {
	column int
	shape  *shape
}

type levels []level

// around returns the levels that enclose a key at column.
func (l levels) around(column int) levels {
	for len(l) > 0 && l[len(l)-1].column >= column {
		l = l[:len(l)-1]
	}
	return l
}

func (l levels) innermost() *shape { return l[len(l)-1].shape }

// addComments adds the keys that values.yaml shows only commented out. Indentation says where they belong.
func (s *shape) addComments(text string) {
	live := levels{{-1, s}}
	var commented levels // the commented keys above, in this block of comments
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			commented = nil
			if m := keyLine.FindStringSubmatch(line); m != nil {
				live = live.around(len(m[1]))
				// Keys that the defaults lack are those in lists and in blocks of text.
				child := live.innermost().keys[m[2]]
				if child == nil {
					child = &shape{}
				}
				if m[3] == "" || strings.ContainsAny(m[3][:1], "{[|>&") {
					live = append(live, level{len(m[1]), child})
				}
			}
			continue
		}
		m := commentedLine.FindStringSubmatch(line)
		if m == nil || m[3] == "ref" {
			continue
		}
		hash, key := len(m[1]), m[3]
		column := hash + max(len(m[2])-1, 0)
		// Authors put the # either where the key would start or further left, and are loose about both.
		parent := live.around(column).innermost()
		if commented = commented.around(column); len(commented) > 0 {
			parent = commented.innermost()
		} else {
			live.around(hash).innermost().at(key)
		}
		commented = append(commented, level{column, parent.at(key)})
	}
}
