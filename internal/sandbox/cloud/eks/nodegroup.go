package eks

import "encoding/json"

// nodegroup is encoded as DescribeNodegroup's answer.
type nodegroup struct {
	nodegroupSpec
	ARN         string    `json:"nodegroupArn"`
	ClusterName string    `json:"clusterName"`
	Status      string    `json:"status"`
	CreatedAt   timestamp `json:"createdAt"`
	ModifiedAt  timestamp `json:"modifiedAt"`
	Health      health    `json:"health"`
	Resources   struct {
		Groups []scalingGroup `json:"autoScalingGroups"`
	} `json:"resources"`
}

// nodegroupSpec is what CreateNodegroup takes and DescribeNodegroup gives back.
type nodegroupSpec struct {
	nodeImage
	nodegroupSettings
	Name          string            `json:"nodegroupName"`
	Subnets       []string          `json:"subnets"`
	NodeRole      string            `json:"nodeRole"`
	AMIType       string            `json:"amiType"`
	CapacityType  string            `json:"capacityType"`
	InstanceTypes []string          `json:"instanceTypes,omitempty"`
	DiskSize      int               `json:"diskSize,omitempty"`
	Labels        map[string]string `json:"labels"`
	Taints        []taint           `json:"taints,omitempty"`
	Tags          map[string]string `json:"tags"`
}

// nodeImage is what UpdateNodegroupVersion changes.
type nodeImage struct {
	Version  version         `json:"version"`
	Release  string          `json:"releaseVersion"`
	Template *launchTemplate `json:"launchTemplate,omitempty"`
}

// nodegroupSettings is what UpdateNodegroupConfig replaces.
type nodegroupSettings struct {
	Scaling *scaling        `json:"scalingConfig"`
	Update  json.RawMessage `json:"updateConfig"`
	Repair  json.RawMessage `json:"nodeRepairConfig,omitempty"`
}

type launchTemplate struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

type scaling struct {
	Min     *int `json:"minSize"`
	Max     *int `json:"maxSize"`
	Desired *int `json:"desiredSize"`
}

type taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

type scalingGroup struct {
	Name string `json:"name"`
}

func (c *cluster) nodegroup(in call) (*nodegroup, error) {
	if g := c.nodegroups[in.PathValue("nodegroup")]; g != nil {
		return g, nil
	}
	return nil, notFound("No node group found for name: %s.", in.PathValue("nodegroup"))
}

func (c *cluster) hasNodes() bool {
	for _, g := range c.nodegroups {
		if g.Status == active && *g.Scaling.Desired > 0 {
			return true
		}
	}
	return len(c.Compute.NodePools) > 0
}

func listNodegroups(_ call, c *cluster) ([]byte, error) {
	return answer("nodegroups", sortedKeys(c.nodegroups))
}

func describeNodegroup(in call, c *cluster) ([]byte, error) {
	g, err := c.nodegroup(in)
	if err != nil {
		return nil, err
	}
	g.Health = g.Health.tagged(g.Tags)
	return answer("nodegroup", g)
}

func deleteNodegroup(in call, c *cluster) ([]byte, error) {
	g, err := c.nodegroup(in)
	if err != nil {
		return nil, err
	}
	g.Status = deleting
	delete(c.nodegroups, g.Name)

	shared := false
	for _, other := range c.nodegroups {
		shared = shared || other.NodeRole == g.NodeRole
	}
	if e := c.entries[g.NodeRole]; e != nil && e.forNodegroups && !shared {
		delete(c.entries, g.NodeRole)
	}
	return answer("nodegroup", g)
}
