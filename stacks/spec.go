package stacks

import (
	"github.com/keelson-platform/keelson/components/cluster"
	"github.com/keelson-platform/keelson/components/iamrole"
	"github.com/keelson-platform/keelson/components/proxy"
	"github.com/keelson-platform/keelson/internal/base/chartrepo"
	"github.com/keelson-platform/keelson/internal/declare/patch"
	"github.com/keelson-platform/keelson/internal/render/gitops"
)

// The fields' comments are the text of the JSON Schema and of the manual's tables: see internal/offline/schema.

// Spec is a stack file's keelson: keys. Add-ons and node groups are resolved for each Cluster.
type Spec struct {
	// Environment is the stack's profile: `dev`, `stage` or `prod`. Default: the stack's name.
	Environment string `yaml:"environment"`
	// Account is the AWS account's 12 digits, in quotes. Required.
	Account string `yaml:"account"`
	// Region is the AWS region, which also decides the partition. Required.
	Region string `yaml:"region"`
	// Backend is the S3 URL of the [state](state.md#backends). Two environments cannot share a bucket. Required.
	Backend string `yaml:"backend"`
	// Tags go on every AWS resource. `Name` and keys that start with `aws:`, `eks:`, `keelson:`, `kubernetes.io/` or
	// `karpenter.` are reserved.
	Tags map[string]string `yaml:"tags"`
	// Protect makes Pulumi refuse to delete clusters, zones and keys. Default: by environment.
	Protect bool `yaml:"protect"`
	// LogDays is how long the logs of control planes, flows and Fluent Bit are kept: a period that CloudWatch Logs offers. Default: by environment.
	LogDays int `yaml:"logDays"`

	// Network describes a new VPC, or names an existing one. Required, unless all clusters exist.
	Network NetworkSpec `yaml:"network"`
	// Proxy is an [HTTP proxy and a private certificate authority](proxy.md) for nodes and add-ons.
	Proxy proxy.Settings `yaml:"proxy"`
	// Access says who may use the clusters, and from where. Required.
	Access AccessSpec `yaml:"access"`
	// Keys are your own [KMS keys](access.md#your-own-keys), for every new cluster and the flow logs.
	Keys KeysSpec `yaml:"keys"`
	// IAM gives every role [a permissions boundary and a path](iam.md).
	IAM iamrole.Rules `yaml:"iam"`
	// NodeRole adds [rights to the nodes](iam.md#the-nodes-role) of every new cluster.
	NodeRole iamrole.Node `yaml:"nodeRole"`
	// CI is the repository that gets [CI roles](state.md#ci-roles).
	CI *CISpec `yaml:"ci"`
	// DNS is the stack's zone and its certificate.
	DNS *DNSSpec `yaml:"dns"`
	// GitOps says where Argo CD and Flux read this project.
	GitOps GitOpsSpec `yaml:"gitops"`
	// Charts says where charts come from.
	Charts ChartsSpec `yaml:"charts"`
	// Hub is the cluster that runs Argo CD: the stack's own, or another stack's. Required.
	Hub HubSpec `yaml:"hub"`
	// Clusters are the stack's clusters, by key. A new one is called `STACK-KEY` in EKS, unless it has a `name`. Required.
	Clusters map[string]ClusterSpec `yaml:"clusters"`
	// Rollout takes each change through the clusters [ring by ring](rollouts.md).
	Rollout RolloutSpec `yaml:"rollout"`
	// Teams say what each team may deploy, and what it [gets in its namespaces](teams.md).
	Teams map[string]TeamSpec `yaml:"teams"`
	// Apps are teams' [applications](apps.md).
	Apps map[string]AppSpec `yaml:"apps"`
	// Images says where images and their digests come from.
	Images ImagesSpec `yaml:"images"`

	// [Shared files](#shared-files) beneath this one, as paths from the project's folder. Later wins.
	_ []string `yaml:"include"`
	// Keys of the shared files to leave out, such as `addons.kyverno`.
	_ []string `yaml:"drop"`
	// Managed node groups of every new cluster, by name.
	_ map[string]cluster.NodeGroup `yaml:"nodeGroups"`
	// [EKS add-ons](eks-addons.md) of every new cluster, by name. A version alone may stand for an entry.
	_ map[string]eksAddonEntry `yaml:"eksAddons"`
	// Add-ons of every cluster, by name.
	_ map[string]addonEntry `yaml:"addons"`
	// The settings of a team's [own resources](extending.md), by the extension's name.
	_ map[string]struct{} `yaml:"extensions"`
	// [Changes to any resource](patches.md), in order.
	_ []patch.Patch `yaml:"patches"`
}

// addonEntry holds the keys of an add-on that the program does not know. A known one has its settings for ownChart.
type addonEntry struct {
	_ addonKeys   `yaml:",inline"`
	_ installKeys `yaml:",inline"`
	_ ownChart    `yaml:",inline"`
}

// AccessSpec says who may use the clusters, and from where.
type AccessSpec struct {
	// Admins are the ARNs of the IAM roles and users that deploy the stack and administer its clusters, with their paths. `ci`
	// adds its deploy role. At least one must be in the stack's account. Required.
	Admins []string `yaml:"admins"`
	// Viewers are ARNs that may only read. No admin can be one.
	Viewers []string `yaml:"viewers"`
	// PublicCIDRs are the public ranges that may reach the public endpoints.
	PublicCIDRs []string `yaml:"publicCidrs"`
	// PrivateFrom holds the ranges that may reach the private endpoints, such as a VPN's.
	PrivateFrom []string `yaml:"privateFrom"`
}

// CISpec names the repository whose jobs may preview and deploy the stack.
type CISpec struct {
	// GitHub is a repository on GitHub, as `OWNER/NAME`. Required, unless `gitlab`.
	GitHub string `yaml:"github"`
	// GitLab is a project's path on GitLab.
	GitLab string `yaml:"gitlab"`
	// Host is the name of a GitHub Enterprise or self-managed GitLab server. Default: the public service.
	Host string `yaml:"host"`
	// Branch is the branch that deploys. Default: `main`.
	Branch string `yaml:"branch"`
	// Environment is the protected CI environment that alone may deploy. `"*"` lets any job on the branch deploy. Default: in prod, the stack's name.
	Environment string `yaml:"environment"`
}

// DNSSpec describes the stack's zone.
type DNSSpec struct {
	// Zone is the stack's zone. The other keys need it.
	Zone string `yaml:"zone"`
	// Private makes it a [private zone](network.md#a-private-zone), which only the stack's VPC resolves. It has no delegation and no
	// certificate. Changing it replaces the zone.
	Private bool `yaml:"private"`
	// ZoneID names an existing hosted zone to use. Default: a new zone.
	ZoneID string `yaml:"zoneId"`
	// Parent is the zone that delegates to the stack's.
	Parent *ParentSpec `yaml:"parent"`
	// Delegated says that you have delegated the zone by other means than `parent`.
	Delegated bool `yaml:"delegated"`
	// Certificate asks for an ACM certificate for the zone and its wildcard. Add-ons get it only with `parent` or `delegated`.
	// Default: true.
	Certificate *bool `yaml:"certificate"`
}

// ParentSpec names the zone that delegates to the stack's.
type ParentSpec struct {
	// ZoneID is the hosted zone in which Keelson delegates `zone`. Required.
	ZoneID string `yaml:"zoneId"`
	// RoleARN is assumed to write to a parent in another account.
	RoleARN string `yaml:"roleArn"`
}

// GitOpsSpec says where Argo CD and Flux read this project.
type GitOpsSpec struct {
	// Repo is the project's repository: an HTTPS or SSH URL without credentials. Required, unless every delivery is `helm`.
	Repo string `yaml:"repo"`
	// Revision is a branch, tag or commit. Default: `main`.
	Revision string `yaml:"revision"`
	// Path is the [project's folder](fleet.md#a-project-in-a-subfolder) in the repository. Default: the root.
	Path string `yaml:"path"`
}

// ChartsSpec says where charts come from.
type ChartsSpec struct {
	// Mirror is an `https://` or `oci://` repository that [replaces that of every chart](mirrors.md#charts), your own included.
	Mirror string `yaml:"mirror"`
	// The logins for [private repositories](private-charts.md), each under a name of your choice.
	_ map[string]chartrepo.Login `yaml:"repositories"`
}

// HubSpec names the stack's own hub or, with an account, another stack's.
type HubSpec struct {
	// Cluster is the key of a cluster that the stack creates or manages, when hosting. When joining, it is the hub's name in EKS:
	// `STACK-CLUSTER`, unless that cluster has a `name`. `CLUSTER` is a renamed one's first key. Required.
	Cluster string `yaml:"cluster"`
	// Members are the stacks that may join, by name, when hosting.
	Members map[string]MemberSpec `yaml:"members"`

	// Account is the hub's account, when joining.
	Account string `yaml:"account"`
	// Region is the hub's region, in the same partition, when joining. Default: the stack's.
	Region string `yaml:"region"`
	// From holds the ranges that the hub [comes from](aws.md#joining-a-hub-from-another-account), when joining, or when it is an
	// existing cluster. Default: its NAT addresses.
	From []string `yaml:"from"`
	// RolePath is the `iam.path` of the hub's stack, when joining. Changing it replaces nothing. Default: `/`.
	RolePath string `yaml:"rolePath"`
}

// Joins reports whether the hub is another stack's.
func (h HubSpec) Joins() bool { return h.Account != "" }

// MemberSpec describes a stack that may join the hub.
type MemberSpec struct {
	// Account is that stack's account. Required.
	Account string `yaml:"account"`
	// RolePath is that stack's `iam.path`. Changing it replaces nothing. Default: `/`.
	RolePath string `yaml:"rolePath"`
}

// Delivery is what puts add-ons on a cluster.
type Delivery = gitops.Delivery

// The deliveries.
const (
	Helm   = gitops.ByHelm
	ArgoCD = gitops.ByArgoCD
	Flux   = gitops.ByFlux
)

// ClusterSpec describes one cluster.
type ClusterSpec struct {
	// Version is the Kubernetes minor version, in quotes. Ended support is refused. Extended support, or a version newer than
	// Keelson's table, is a warning. Required, unless `existing` without `manage`.
	Version string `yaml:"version"`
	// Existing is the EKS name of a [cluster that runs already](existing-clusters.md). Without `manage`, it gets only registration and add-ons.
	Existing string `yaml:"existing"`
	// Manage makes Keelson [take on](existing-clusters.md#managing-one) an existing cluster's version, and the access entries, EKS
	// add-ons and node groups that the file lists. Changing it replaces nothing.
	Manage bool `yaml:"manage"`
	// Subnets are the ids of the subnets in which new node groups and Karpenter start nodes, with `manage`. Changing them replaces
	// those groups.
	Subnets []string `yaml:"subnets"`
	// EKSName is its [name in EKS](compute.md#a-name-of-its-own). Changing it replaces the cluster. Default: `STACK-KEY`.
	EKSName string `yaml:"name"`
	// RenamedFrom is the key under which it was first deployed. It [keeps a renamed cluster in place](edits.md#renaming-a-cluster),
	// and must stay in the file.
	RenamedFrom string `yaml:"renamedFrom"`
	// UpgradePolicy says whether EKS upgrades the cluster when standard support ends, or charges for extended support. Changing it
	// replaces nothing. Default: as the cluster has it; `extended` for a new one.
	UpgradePolicy cluster.UpgradePolicy `yaml:"upgradePolicy" enum:"standard,extended"`
	// ZonalShift lets Application Recovery Controller move traffic out of a zone. Changing it replaces nothing. Default: as the
	// cluster has it; off for a new one.
	ZonalShift *bool `yaml:"zonalShift"`
	// SecurityGroups are the ids of up to three further groups for the control plane. Changing them replaces nothing.
	SecurityGroups []string `yaml:"securityGroups"`
	// AutoMode is `true`, or the settings of [EKS Auto Mode](compute.md#auto-mode). Turning it off takes a new cluster. Default: off.
	AutoMode *AutoModeSpec `yaml:"autoMode"`
	// Fargate holds up to ten [Fargate profiles](compute.md#fargate), by name.
	Fargate map[string]cluster.FargateProfile `yaml:"fargate"`
	// Delivery is what puts add-ons on the cluster. Default: `helm` on the hub, else `argocd`.
	Delivery Delivery `yaml:"delivery" enum:"helm,argocd,flux"`
	// Labels go on the cluster's Secret in Argo CD. `keelson.dev/` and `argocd.argoproj.io/` are reserved.
	Labels map[string]string `yaml:"labels"`
	// EKSAddons holds the versions of those of the cluster's EKS add-ons that are pinned.
	EKSAddons map[string]string `yaml:"-"`
	// Access gives further IAM roles and users [rights on this cluster](access.md#access-to-one-cluster), by their ARNs.
	Access map[string]PrincipalSpec `yaml:"access"`
	// IRSA registers the cluster's issuer in IAM, for [roles that trust service accounts](access.md#irsa). Changing it replaces nothing.
	IRSA bool `yaml:"irsa"`
	// IdentityProvider lets people [sign in through OpenID Connect](access.md#an-identity-provider).
	IdentityProvider *IdentityProviderSpec `yaml:"identityProvider"`
	// Keys are this cluster's own [KMS keys](access.md#your-own-keys). Default: each as in `keelson:keys`.
	Keys KeysSpec `yaml:"keys"`
	// PrefixDelegation lets a node hold [more pods](eks-addons.md#prefix-delegation). Changing it rolls the nodes.
	PrefixDelegation bool `yaml:"prefixDelegation"`
	// NetworkPolicy makes the VPC CNI [enforce NetworkPolicies](eks-addons.md#network-policy). Changing it replaces nothing.
	NetworkPolicy bool `yaml:"networkPolicy"`
	// IPFamily is the kind of address that pods and Services get. `ipv6` needs [`network.ipv6`](network.md#ipv6). Changing it
	// replaces the cluster. Default: `ipv4`.
	IPFamily string `yaml:"ipFamily" enum:"ipv4,ipv6"`
	// ServiceCIDR is the [range of Services](network.md#the-range-of-services): private IPv4, from /12 to /24. Changing it
	// replaces the cluster. Default: EKS chooses.
	ServiceCIDR string `yaml:"serviceCidr"`
	// NodeRole adds [rights to this cluster's nodes](iam.md#the-nodes-role), beside those of `keelson:nodeRole`.
	NodeRole iamrole.Node `yaml:"nodeRole"`
	// Paused stops syncing and self-heal of every add-on. Not with `helm`.
	Paused bool `yaml:"paused"`
	// Flux is for `delivery: flux`.
	Flux FluxSpec `yaml:"flux"`
	// Apps override [applications](apps.md#appsname) on this cluster.
	Apps map[string]AppPlacementSpec `yaml:"apps"`

	// Managed node groups of this cluster alone, by name.
	_ map[string]cluster.NodeGroup `yaml:"nodeGroups"`
	// [EKS add-ons](eks-addons.md) of this cluster alone, by name. A version alone may stand for an entry.
	_ map[string]eksAddonEntry `yaml:"eksAddons"`
	// Add-ons of this cluster alone, by name.
	_ map[string]addonEntry `yaml:"addons"`
}

// FluxSpec configures a cluster that Flux delivers to.
type FluxSpec struct {
	// Path is the repository's folder of your own manifests.
	Path string `yaml:"path"`
	// Secret is the Secret in `flux-system` that holds the repository's credentials.
	Secret string `yaml:"secret"`
}

// TeamSpec says what a team may deploy through Argo CD, and what it gets in its namespaces.
type TeamSpec struct {
	// Repos are the repositories that the team may deploy from. `*` may stand in the path. Required.
	Repos []string `yaml:"repos"`
	// Clusters are keys of `clusters`. Default: all of the stack's.
	Clusters []string `yaml:"clusters"`
	// Namespaces are where it may deploy. Not `kube-*`, `argocd` or an add-on's namespace. Required.
	Namespaces []string `yaml:"namespaces"`
	// Kinds are the namespaced kinds that it may deploy, as `Kind.group`, or `Kind` for the core group. Default: not narrowed.
	Kinds []string `yaml:"kinds"`
	// Groups are the identity provider's groups that manage its Applications.
	Groups []string `yaml:"groups"`
	// SourceNamespace is where on the stack's own hub it may keep Applications and ApplicationSets: one of
	// `addons.argo-cd.namespaces`.
	SourceNamespace string `yaml:"sourceNamespace"`
	// Principals are the ARNs of the IAM roles and users that [administer its namespaces](teams.md#kubectl) with kubectl. Its
	// `repos` and `kinds` do not limit them.
	Principals []string `yaml:"principals"`
	// Quota is the [most that it may use](teams.md#quotas) in each namespace of each cluster, such as `{requests.cpu: 4, pods: 50}`.
	Quota map[string]string `yaml:"quota"`
	// DefaultRequests go to containers that have none, by `cpu`, `memory` and `ephemeral-storage`. Default: the default limits,
	// or else a small amount of what `quota` counts.
	DefaultRequests map[string]string `yaml:"defaultRequests"`
	// DefaultLimits go to containers that have none, by the same names.
	DefaultLimits map[string]string `yaml:"defaultLimits"`
	// SecretsPrefix starts the names of [its own secrets](teams.md#secrets), such as `dev/shop/`. It needs external-secrets.
	SecretsPrefix string `yaml:"secretsPrefix"`
}
