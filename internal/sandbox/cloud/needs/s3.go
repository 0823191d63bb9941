package needs

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// bucketSettings have the names of a bucket's settings in IAM, by their query parameter. Get reads one, and Put both
// writes and deletes it.
var bucketSettings = map[string]string{
	"accelerate": "AccelerateConfiguration", "acl": "BucketAcl", "cors": "BucketCORS", "encryption": "EncryptionConfiguration",
	"lifecycle": "LifecycleConfiguration", "location": "BucketLocation", "logging": "BucketLogging", "notification": "BucketNotification",
	"object-lock": "BucketObjectLockConfiguration", "ownershipControls": "BucketOwnershipControls", "policy": "BucketPolicy",
	"policyStatus": "BucketPolicyStatus", "publicAccessBlock": "BucketPublicAccessBlock", "replication": "ReplicationConfiguration",
	"requestPayment": "BucketRequestPayment", "tagging": "BucketTagging", "versioning": "BucketVersioning", "website": "BucketWebsite",
}

// bucketActions and objectActions are keyed by a call's method and the parameters that tell it from others.
var (
	bucketActions = map[string]string{
		"GET": "ListBucket", "PUT": "CreateBucket", "DELETE": "DeleteBucket", "GET versions": "ListBucketVersions",
		"GET uploads": "ListBucketMultipartUploads", "DELETE policy": "DeleteBucketPolicy", "DELETE website": "DeleteBucketWebsite",
	}
	objectActions = map[string]string{
		"GET": "GetObject", "PUT": "PutObject", "DELETE": "DeleteObject", "GET versionId": "GetObjectVersion", "DELETE versionId": "DeleteObjectVersion",
		"POST uploads": "PutObject", "PUT uploadId": "PutObject", "POST uploadId": "PutObject",
		"GET uploadId": "ListMultipartUploadParts", "DELETE uploadId": "AbortMultipartUpload", "GET acl": "GetObjectAcl", "PUT acl": "PutObjectAcl",
		"GET tagging": "GetObjectTagging", "PUT tagging": "PutObjectTagging", "DELETE tagging": "DeleteObjectTagging",
	}
)

// s3Options are the query parameters that have no bearing on the action, besides those of a signature or a response.
var s3Options = strings.Fields(`x-id list-type prefix delimiter encoding-type marker max-keys continuation-token start-after fetch-owner
	key-marker version-id-marker upload-id-marker max-uploads partNumber part-number-marker max-parts`)

// s3 takes the bucket from the path, since the sandbox has no host names for buckets.
func (c Call) s3() []Need {
	target := strings.TrimPrefix(c.URL.Path, "/")
	bucket, key, _ := strings.Cut(target, "/")
	call := strings.Replace(c.Method, http.MethodHead, http.MethodGet, 1)
	for name := range c.URL.Query() {
		if !slices.Contains(s3Options, name) && !strings.HasPrefix(name, "X-Amz-") && !strings.HasPrefix(name, "response-") {
			call += " " + name
		}
	}
	method, parameter, _ := strings.Cut(call, " ")
	switch {
	case bucket == "":
		return []Need{c.need("s3:ListAllMyBuckets", "")}
	case bucket == "v20180820": // S3 Control signs as S3.
		return []Need{c.need("s3:", "")}
	case key != "":
		return c.onObject(objectActions[call], target)
	case call == "POST delete":
		return c.deletions(bucket)
	case bucketActions[call] != "" || bucketSettings[parameter] == "":
		return []Need{c.inS3(bucketActions[call], bucket)}
	case method == http.MethodGet:
		return []Need{c.inS3("Get"+bucketSettings[parameter], bucket)}
	}
	return []Need{c.inS3("Put"+bucketSettings[parameter], bucket)}
}

func (c Call) inS3(action, target string) Need {
	need := c.need("s3:"+action, c.arn("s3", "", "", target))
	need.Holder, _, _ = strings.Cut(target, "/")
	if query := c.URL.Query(); query.Has("prefix") {
		need.Context["s3:prefix"] = query.Get("prefix")
	}
	return need
}

func (c Call) onObject(action, target string) []Need {
	needs := []Need{c.inS3(action, target)}
	if c.Header.Get("X-Amz-Tagging") != "" {
		needs = append(needs, c.inS3("PutObjectTagging", target))
	}
	source, version, _ := strings.Cut(c.Header.Get("X-Amz-Copy-Source"), "?versionId=")
	if source, _ = url.PathUnescape(strings.TrimPrefix(source, "/")); source != "" {
		needs = append(needs, c.inS3(versioned("GetObject", version), source))
	}
	return needs
}

func (c Call) deletions(bucket string) (needs []Need) {
	var batch struct {
		Object []struct {
			Key     string
			Version string `xml:"VersionId"`
		}
	}
	if xml.Unmarshal(c.Payload, &batch) != nil {
		return []Need{c.need("s3:DeleteObject", "")}
	}
	for _, object := range batch.Object {
		needs = append(needs, c.inS3(versioned("DeleteObject", object.Version), bucket+"/"+object.Key))
	}
	return needs
}

func versioned(action, version string) string {
	if version == "" {
		return action
	}
	return action + "Version"
}
