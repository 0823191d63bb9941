package cloud

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/eks"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// podPrefix is no S3 bucket's path, since a bucket's name has no underscore.
const podPrefix = "/_pod-identity/"

// PodCredentialsPath returns the path for AWS_CONTAINER_CREDENTIALS_FULL_URI and the value for
// AWS_CONTAINER_AUTHORIZATION_TOKEN of a service account's pods, if it has a Pod Identity association. Both stay the
// same when the association changes. The role's trust, and that the cluster has the eks-pod-identity-agent add-on,
// are checked each time that credentials are fetched.
func (c *Cloud) PodCredentialsPath(id ClusterID, namespace, serviceAccount string) (path, authToken string, ok bool) {
	if _, _, ok := c.eks.Pod(id, namespace, serviceAccount); !ok {
		return "", "", false
	}
	path = podPrefix + strings.Join([]string{id.Account, id.Region, id.Name, namespace, serviceAccount}, "/")
	return path, c.podToken(path), true
}

// AdmitPod returns what is wrong, for all its life, with a pod that is admitted now, or "".
func (c *Cloud) AdmitPod(id ClusterID, namespace, serviceAccount string) (problem string) {
	if c.eks.TooEarly(id, namespace, serviceAccount) {
		return eks.NoCredentials
	}
	return ""
}

func (c *Cloud) podToken(path string) string {
	mac := hmac.New(sha256.New, []byte(c.podKey))
	mac.Write([]byte(path))
	return hex.EncodeToString(mac.Sum(nil))
}

func (c *Cloud) servePodCredentials(w http.ResponseWriter, r *http.Request) error {
	parts := strings.Split(strings.TrimPrefix(r.URL.Path, podPrefix), "/")
	if len(parts) != 5 || !hmac.Equal([]byte(r.Header.Get("Authorization")), []byte(c.podToken(r.URL.Path))) {
		return wire.Errorf(http.StatusForbidden, "InvalidTokenException", "The authorization token is not this service account's.")
	}
	pod, hasAgent, ok := c.eks.Pod(ClusterID{Account: parts[0], Region: parts[1], Name: parts[2]}, parts[3], parts[4])
	if !ok {
		return wire.Errorf(http.StatusNotFound, "ResourceNotFoundException", "%s/%s has no Pod Identity association.", parts[3], parts[4])
	}
	if !hasAgent {
		return wire.Errorf(http.StatusNotFound, "ResourceNotFoundException",
			"Cluster %s lacks the add-on eks-pod-identity-agent, which gives pods their credentials.", pod.ClusterName)
	}
	session, err := c.identity.AssumeForPod(r.Context(), pod)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{
		"AccessKeyId":     session.Credentials.AccessKeyID,
		"SecretAccessKey": session.Credentials.SecretAccessKey,
		"Token":           session.Credentials.SessionToken,
		"AccountId":       session.Principal.Account,
		"Expiration":      session.Expires.Format(time.RFC3339),
	})
	return nil
}
