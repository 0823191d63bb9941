package toolchain

import (
	"io"
	"os"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/atomicfile"
)

const launcherHeader = "#!/bin/sh\n# Written by Keelson's sandbox.\n"

// launcher returns a script that becomes command, with its own arguments added and env's NAME=value pairs set.
func launcher(env []string, command ...string) string {
	var script strings.Builder
	script.WriteString(launcherHeader)
	for _, pair := range env {
		script.WriteString("export " + ShellQuote(pair) + "\n")
	}
	script.WriteString("exec")
	for _, word := range command {
		script.WriteString(" " + ShellQuote(word))
	}
	script.WriteString(" \"$@\"\n")
	return script.String()
}

// awsLauncher returns the script for the AWS CLI. It keeps each cluster's token for five of its fifteen minutes, since
// the CLI takes a second to start and an update asks a dozen times. The API server still checks every token. One that
// needs a role is never kept, since assuming that may be refused by now.
func awsLauncher(aws string) string {
	return launcherHeader + "aws=" + ShellQuote(aws) + `
case "$*" in
*--role-arn*) exec "$aws" "$@" ;;
*"eks get-token"*) [ -n "$KUBECACHEDIR" ] || exec "$aws" "$@" ;;
*) exec "$aws" "$@" ;;
esac
token="$KUBECACHEDIR/token-$AWS_ACCESS_KEY_ID-$(printf %s "$* $KUBERNETES_EXEC_INFO" | command -p cksum | command -p tr ' ' -)"
if [ -z "$(command -p find "$token" -mmin -5 2>/dev/null)" ]; then
	command -p mkdir -p "$KUBECACHEDIR" && "$aws" "$@" >"$token.$$" && command -p mv "$token.$$" "$token" || exit
fi
command -p cat "$token"
`
}

// ShellQuote makes a word stay text in a POSIX shell.
func ShellQuote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// WriteLauncher writes a script that becomes command. Ensure never takes it for a program that the user installed.
func WriteLauncher(path string, command ...string) error {
	return writeLauncher(path, launcher(nil, command...))
}

// writeLauncher replaces path in one step, since a running Pulumi may be about to start it.
func writeLauncher(path, script string) error {
	if old, err := os.ReadFile(path); err == nil && string(old) == script {
		return nil
	}
	return atomicfile.Write(path, strings.NewReader(script), 0o755)
}

// isUsersProgram reports whether path is an executable file that this package did not write. In a shell set up by
// `keelson sandbox env`, PATH and PULUMI_HOME lead to our own launchers.
func isUsersProgram(path string) bool {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() || stat.Mode()&0o111 == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, int64(len(launcherHeader))))
	return err == nil && string(head) != launcherHeader
}
