package engine

import (
	"os"
	"path/filepath"
)

// awsShim runs the AWS CLI, but asks it for its version only once. It takes itself off PATH, where a version
// manager's aws would find it again.
const awsShim = `#!/bin/sh
PATH=$KEELSON_OWN_PATH
[ "$*" = --version ] || exec aws "$@"
if [ ! -s "$0.version" ]; then
	aws --version >"$0.$$" || exit
	mv "$0.$$" "$0.version"
fi
cat "$0.version"
`

// rememberAWSVersion returns the variables that put awsShim first on PATH, until forget is called. pulumi-eks runs
// aws --version for each cluster, which takes most of a second, and does nothing else meanwhile.
// Where the shim cannot be written there are no variables, and Pulumi is only slower.
func rememberAWSVersion() (env []string, forget func()) {
	dir, err := os.MkdirTemp("", "keelson-aws-")
	if err != nil {
		return nil, func() {}
	}
	forget = func() { _ = os.RemoveAll(dir) }

	if !filepath.IsAbs(dir) || os.WriteFile(filepath.Join(dir, "aws"), []byte(awsShim), 0o700) != nil {
		return nil, forget
	}
	path := os.Getenv("PATH")
	return []string{"KEELSON_OWN_PATH=" + path, "PATH=" + dir + string(filepath.ListSeparator) + path}, forget
}
