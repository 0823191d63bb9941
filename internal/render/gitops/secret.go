package gitops

import (
	"encoding/json"

	"github.com/keelson-platform/keelson/components/addon"
	"github.com/keelson-platform/keelson/internal/base/tree"
)

// ClusterConfig returns the config of a cluster's Secret. It holds no token: Argo CD assumes the role and signs its own.
func ClusterConfig(eksName, roleARN, caBase64 string) string {
	encoded, _ := json.Marshal(map[string]map[string]string{ // strings always encode
		"awsAuthConfig":   {"clusterName": eksName, "roleARN": roleARN},
		"tlsClientConfig": {"caData": caBase64},
	})
	return string(encoded)
}

// ClusterSecret returns the Secret that registers a cluster. The server, the config and the annotations' values are
// strings, or inputs that yield them.
func ClusterSecret(secretName, clusterName string, server, config any, labels, annotations addon.Values) addon.Object {
	return addon.Object{
		"apiVersion": "v1",
		"kind":       "Secret",
		"metadata": addon.Values{
			"name":        secretName,
			"namespace":   Namespace,
			"labels":      tree.Merge(labels, addon.Values{"argocd.argoproj.io/secret-type": "cluster"}),
			"annotations": annotations,
		},
		"stringData": addon.Values{"name": clusterName, "server": server, "config": config},
	}
}
