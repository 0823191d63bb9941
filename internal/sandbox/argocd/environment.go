package argocd

import "strings"

// replaced reports whether a variable is the sandbox's to set. Redis's password is among them: the Job that makes
// its Secret does not really run.
func replaced(name string) bool {
	return strings.HasPrefix(name, "REDIS_") && name != "REDIS_COMPRESSION" ||
		strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") ||
		name == "ARGOCD_CONTROLLER_SHARD" || name == "ARGOCD_BINARY_NAME"
}
