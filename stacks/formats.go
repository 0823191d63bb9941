package stacks

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

const maxClusters = 500

// format is what a text value must look like.
type format struct {
	pattern *regexp.Regexp
	// what completes "is not", and example is a value that passes.
	what, example string
}

func newFormat(pattern, what, example string) format {
	return format{regexp.MustCompile(`^(` + pattern + `)$`), what, example}
}

const (
	dnsLabel   = `[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?`
	dnsName    = dnsLabel + `(\.` + dnsLabel + `)*`
	labelValue = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`
	iamARN     = `arn:[-a-z]+:iam::[0-9]{12}:`
	iamName    = `/([\w+=,.@-]+/)*[\w+=,.@-]{1,64}`
	urlRest    = `[\w.-]+(:[0-9]+)?(/[\w.~%+/-]*)?`
)

var (
	accountFormat   = newFormat(`[0-9]{12}`, "an account id of 12 digits", `"111111111111", in quotes`)
	regionFormat    = newFormat(`(us|eu|ap|sa|ca|me|af|il|mx|cn|us-gov|eusc-de)-(north|south|east|west|central|(north|south)(east|west))-[0-9]`, "an AWS region", "us-east-1")
	backendFormat   = newFormat(`s3://[a-z0-9][a-z0-9.-]{1,61}[a-z0-9](/[\w.-]+)*(\?region=[-a-z0-9]+)?`, "an S3 URL", "s3://example-keelson-dev")
	stackFormat     = format{stackfile.StackName, "a stack's name", "stage"}
	nameFormat      = newFormat(`[a-z]([-a-z0-9]{0,30}[a-z0-9])?`, "a name of up to 32 lower-case letters, digits and hyphens", "shop-eu")
	addonNameFormat = newFormat(`[a-z]([-a-z0-9]{0,51}[a-z0-9])?`, "a name of up to 53 lower-case letters, digits and hyphens", "my-operator")
	eksNameFormat   = newFormat(`[A-Za-z0-9][\w-]{0,99}`, "the name of an EKS cluster", "dev-hub")
	namespaceFormat = newFormat(dnsLabel, "a namespace's name", "shop")
	objectFormat    = newFormat(dnsName, "a Kubernetes name", "my-name")
	domainFormat    = newFormat(dnsLabel+`(\.`+dnsLabel+`)+`, "a domain name in ASCII", "dev.example.com")
	principalFormat = newFormat(iamARN+`(role|user)`+iamName, "the ARN of an IAM role or user", "arn:aws:iam::111111111111:role/platform-admin")
	roleFormat      = newFormat(iamARN+`role`+iamName, "the ARN of an IAM role", "arn:aws:iam::111111111111:role/dns-delegation")
	vpcFormat       = newFormat(`vpc-[0-9a-f]{8,17}`, "a VPC's id", "vpc-0123456789abcdef0")
	subnetFormat    = newFormat(`subnet-[0-9a-f]{8,17}`, "a subnet's id", "subnet-0123456789abcdef0")
	zoneIDFormat    = newFormat(`[A-Z0-9]{6,32}`, "a hosted zone's id", "Z0123456789ABCDEFGHIJ")
	serviceFormat   = newFormat(dnsName, "the name of an endpoint service", "ecr.api")
	labelKeyFormat  = newFormat(`(`+dnsName+`/)?`+labelValue, "a Kubernetes label's key", "example.com/tier")
	labelFormat     = newFormat(`(`+labelValue+`)?`, "a Kubernetes label's value", "frontend")
	tagKeyFormat    = newFormat(`[\pL\pN_ .:/=+@-]{1,128}`, "a tag's key of up to 128 letters, digits, spaces and _.:/=+@-", "cost-centre")
	tagFormat       = newFormat(`[\pL\pN_ .:/=+@-]{0,256}`, "a tag's value of up to 256 letters, digits, spaces and _.:/=+@-", "platform")
	kindFormat      = newFormat(`[A-Z][A-Za-z0-9]*(\.`+dnsName+`)?`, "a kind, followed by its group", "Certificate.cert-manager.io")
	revisionFormat  = newFormat(`\w([\w.+/-]*[\w+-])?`, "a branch, a tag or a commit", "main")
	pathFormat      = newFormat(`(\./)?[\w-][\w.-]*(/[\w-][\w.-]*)*/?`, "a folder inside the repository", "clusters/shop")
	groupFormat     = newFormat(`[^\s,"]([^,"\r\n]*[^\s,"])?`, "a group without commas or quotes", "shop-developers")
	versionFormat   = newFormat(`v?[0-9]+\.[0-9]+\.[0-9]+([-+][\w.+-]+)?`, "an exact version", `"1.2.3"`)

	gitFormat       = newFormat(`(https://|ssh://git@)`+urlRest+`|git@[\w.-]+:[\w.~/-]+`, "an https:// or SSH URL without credentials", "https://github.com/example/platform.git")
	chartRepoFormat = newFormat(`(https|oci)://`+urlRest, "an https:// or oci:// URL without credentials", "https://charts.example.com")
	teamRepoFormat  = newFormat(`[\w.-]+(://(git@)?[\w.-]+(:[0-9]+)?|@[\w.-]+:[\w.-]+|\.[\w.-]+)(/[\w.~%+*/-]*)?`, "a repository's URL without credentials, with * only in its path", "https://github.com/example/shop-*")
)

// check refuses a value of another format, or a missing one, and reports whether it passed.
func (f format) check(at stackfile.Cursor, value string) bool {
	switch {
	case !readable(at, value):
	case f.pattern.MatchString(value):
		return true
	case value == "":
		at.Reject("set it, as in "+f.example, "is required")
	case strings.Contains(value, "://") && strings.ContainsAny(value, "@?"): // it may hold a password
		at.Reject("write it like "+f.example, "is not %s", f.what)
	case f.pattern.MatchString(strings.TrimSpace(value)):
		at.Reject("remove the space or line break around it", "%.100q is not %s", value, f.what)
	default:
		at.Reject("write it like "+f.example, "%.100q is not %s", value, f.what)
	}
	return false
}

// readable refuses an encrypted value where an add-on's other keys could have one.
func readable(at stackfile.Cursor, value string) bool {
	encrypted := len(late.Names(value)) > 0
	if encrypted {
		at.Reject("set it again with --plaintext instead of --secret", "is encrypted, but Keelson must read it without credentials")
	}
	return !encrypted
}

func (f format) optional(at stackfile.Cursor, value string) {
	if value != "" {
		f.check(at, value)
	}
}

// each checks the items of a list, and refuses one that is there twice.
func (f format) each(at stackfile.Cursor, values []string) {
	eachOnce(at, values, func(at stackfile.Cursor, value string) { f.check(at, value) })
}

func eachOnce(at stackfile.Cursor, values []string, check func(stackfile.Cursor, string)) {
	seen := map[string]bool{}
	for i, value := range values {
		check(at.Index(i), value)
		if seen[value] {
			at.Index(i).Refuse("remove it", "%s is listed twice", value)
		}
		seen[value] = true
	}
}

func oneOf[T ~string](at stackfile.Cursor, value T, choices ...T) bool {
	if slices.Contains(choices, value) {
		return true
	}
	known := make([]string, len(choices))
	for i, choice := range choices {
		known[i] = string(choice)
	}
	if value == "" && len(known) > 0 {
		at.Reject(stackfile.Choose("", known), "is required")
	} else {
		at.Reject(stackfile.Choose(string(value), known), "%.100q is not one of the choices", value)
	}
	return false
}

func between(at stackfile.Cursor, value, least, most int) {
	if value < least || value > most {
		at.Refuse("choose a number in that range", "%d is not from %d to %d", value, least, most)
	}
}

func checkLabels(at func(...string) stackfile.Cursor, labels map[string]string) {
	for key, value := range labels {
		if labelKeyFormat.check(at(key), key) {
			labelFormat.check(at(key), value)
		}
	}
}

func parseCIDR(at stackfile.Cursor, text string) (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case text == "":
		at.Reject("set it, as in 10.10.0.0/16", "is required")
	case err != nil || !prefix.Addr().Is4():
		at.Reject("write it like 10.10.0.0/16, or 203.0.113.7/32 for one address", "%.100q is not an IPv4 range", text)
	case prefix != prefix.Masked():
		at.Reject("write "+prefix.Masked().String()+", or lengthen the prefix", "%s is not the start of its range", text)
	default:
		return prefix, true
	}
	return prefix, false
}
