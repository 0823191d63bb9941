package stackfile

import (
	"cmp"
	"os"
	"regexp"
	"strings"
)

// StackName matches the name of a stack, which starts the names of its AWS resources.
var StackName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,22}[a-z0-9])?$`)

// Name returns the name of a stack's file.
func Name(stack string) string { return "Pulumi." + stack + ".yaml" }

// Stacks lists the stacks of the project in dir.
func Stacks(dir string) []string {
	entries, _ := os.ReadDir(cmp.Or(dir, ".")) // a folder that cannot be read has no stacks
	var found []string
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "Pulumi."), ".yaml")
		if entry.Name() == Name(name) && StackName.MatchString(name) {
			found = append(found, name)
		}
	}
	return found
}
