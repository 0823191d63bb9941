package eks

import (
	"net/http"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

func (s *Service) routes() *http.ServeMux {
	const (
		one          = "/clusters/{cluster}"
		nodegroups   = one + "/node-groups"
		profiles     = one + "/fargate-profiles"
		addons       = one + "/addons"
		entries      = one + "/access-entries"
		policies     = entries + "/{principal}/access-policies"
		associations = one + "/pod-identity-associations"
		providers    = one + "/identity-provider-configs"
	)
	mux := http.NewServeMux()
	for _, r := range []struct {
		pattern, action string
		serve           handler
	}{
		{"POST /clusters", "CreateCluster", s.createCluster},
		{"GET /clusters", "ListClusters", s.listClusters},
		{"GET " + one, "DescribeCluster", s.describeCluster},
		{"DELETE " + one, "DeleteCluster", s.deleteCluster},
		{"POST " + one + "/update-config", "UpdateClusterConfig", s.write(s.updateClusterConfig)},
		{"POST " + one + "/updates", "UpdateClusterVersion", s.write(s.updateClusterVersion)},
		{"POST " + one + "/encryption-config/associate", "AssociateEncryptionConfig", s.write(s.associateEncryption)},
		{"GET " + one + "/updates", "ListUpdates", s.read(listUpdates)},
		{"GET " + one + "/updates/{update}", "DescribeUpdate", s.read(describeUpdate)},
		{"POST " + one + "/insights", "ListInsights", s.read(listInsights)},
		{"GET " + one + "/insights/{insight}", "DescribeInsight", s.read(describeInsight)},

		{"POST " + nodegroups, "CreateNodegroup", s.write(s.createNodegroup)},
		{"GET " + nodegroups, "ListNodegroups", s.read(listNodegroups)},
		{"GET " + nodegroups + "/{nodegroup}", "DescribeNodegroup", s.read(describeNodegroup)},
		{"DELETE " + nodegroups + "/{nodegroup}", "DeleteNodegroup", s.write(deleteNodegroup)},
		{"POST " + nodegroups + "/{nodegroup}/update-config", "UpdateNodegroupConfig", s.write(s.updateNodegroupConfig)},
		{"POST " + nodegroups + "/{nodegroup}/update-version", "UpdateNodegroupVersion", s.write(s.updateNodegroupVersion)},

		{"POST " + profiles, "CreateFargateProfile", s.write(s.createFargateProfile)},
		{"GET " + profiles, "ListFargateProfiles", s.read(listFargateProfiles)},
		{"GET " + profiles + "/{profile}", "DescribeFargateProfile", s.read(describeFargateProfile)},
		{"DELETE " + profiles + "/{profile}", "DeleteFargateProfile", s.write(deleteFargateProfile)},

		{"GET /addons/supported-versions", "DescribeAddonVersions", describeAddonVersions},
		{"POST " + addons, "CreateAddon", s.write(s.createAddon)},
		{"GET " + addons, "ListAddons", s.read(listAddons)},
		{"GET " + addons + "/{addon}", "DescribeAddon", s.read(describeAddon)},
		{"DELETE " + addons + "/{addon}", "DeleteAddon", s.write(deleteAddon)},
		{"POST " + addons + "/{addon}/update", "UpdateAddon", s.write(s.updateAddon)},

		{"POST " + entries, "CreateAccessEntry", s.write(s.createAccessEntry)},
		{"GET " + entries, "ListAccessEntries", s.read(listAccessEntries)},
		{"GET " + entries + "/{principal}", "DescribeAccessEntry", s.read(describeAccessEntry)},
		{"POST " + entries + "/{principal}", "UpdateAccessEntry", s.write(s.updateAccessEntry)},
		{"DELETE " + entries + "/{principal}", "DeleteAccessEntry", s.write(deleteAccessEntry)},
		{"POST " + policies, "AssociateAccessPolicy", s.write(s.associateAccessPolicy)},
		{"GET " + policies, "ListAssociatedAccessPolicies", s.read(listAccessPolicies)},
		{"DELETE " + policies + "/{policy}", "DisassociateAccessPolicy", s.write(disassociateAccessPolicy)},

		{"POST " + associations, "CreatePodIdentityAssociation", s.write(s.createAssociation)},
		{"GET " + associations, "ListPodIdentityAssociations", s.read(listAssociations)},
		{"GET " + associations + "/{association}", "DescribePodIdentityAssociation", s.read(describeAssociation)},
		{"POST " + associations + "/{association}", "UpdatePodIdentityAssociation", s.write(s.updateAssociation)},
		{"DELETE " + associations + "/{association}", "DeletePodIdentityAssociation", s.write(deleteAssociation)},

		{"GET " + providers, "ListIdentityProviderConfigs", s.read(listIdentityProviders)},
		{"POST " + providers + "/associate", "AssociateIdentityProviderConfig", s.write(s.associateIdentityProvider)},
		{"POST " + providers + "/describe", "DescribeIdentityProviderConfig", s.read(describeIdentityProvider)},
		{"POST " + providers + "/disassociate", "DisassociateIdentityProviderConfig", s.write(s.disassociateIdentityProvider)},

		{"GET /tags/{arn}", "ListTagsForResource", s.tagged(listTags)},
		{"POST /tags/{arn}", "TagResource", s.tagged(addTags)},
		{"DELETE /tags/{arn}", "UntagResource", s.tagged(removeTags)},
	} {
		mux.Handle(r.pattern, s.authorized(r.action, r.serve))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		wire.WriteError(w, wire.JSON, wire.NotImplemented("the EKS call "+r.Method+" "+r.URL.Path))
	})
	return mux
}
