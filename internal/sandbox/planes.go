package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud"
	"github.com/keelson-platform/keelson/internal/sandbox/controlplane"
)

// cluster is a control plane, and the processes of its pods.
type cluster struct {
	*controlplane.Plane
	node *node
}

// Start implements cloud.ControlPlanes.
func (d *daemon) Start(ctx context.Context, id cloud.ClusterID) (cloud.Endpoint, error) {
	name := id.Name + "." + id.Region + "." + id.Account
	if name != filepath.Base(name) {
		return cloud.Endpoint{}, fmt.Errorf("%q cannot name a cluster's folder", name)
	}
	dir := d.state.run("clusters", name)
	var n *node
	plane, err := controlplane.Start(ctx, controlplane.Options{
		Name: name, Dir: dir, Tools: d.tools, Group: d.state.group(), Etcd: d.etcd,
		Authenticate: func(token string) (cloud.User, error) { return d.cloud.Authenticate(id, token) },
		Runtime: func(plane *controlplane.Plane) controlplane.Runtime {
			n = d.newNode(id, name, dir, plane)
			return n
		},
	})
	if err != nil {
		return cloud.Endpoint{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.planes[id] = &cluster{plane, n}
	return cloud.Endpoint{URL: plane.URL, CA: plane.CA}, nil
}

// Stop implements cloud.ControlPlanes.
func (d *daemon) Stop(id cloud.ClusterID) error {
	d.mu.Lock()
	plane := d.planes[id]
	delete(d.planes, id)
	d.mu.Unlock()
	if plane == nil {
		return nil
	}
	return plane.Stop()
}

// podEnv is asked once for each pod. So, as on EKS, a pod that is older than its association has no credentials.
func (d *daemon) podEnv(id cloud.ClusterID, namespace, serviceAccount string) map[string]string {
	env := d.confinement()
	env["AWS_ENDPOINT_URL"] = d.awsURL
	// SSH ignores those proxies. Go's client takes this one, which fails, and git is told to refuse the protocol.
	env["ALL_PROXY"], env["GIT_ALLOW_PROTOCOL"] = strings.Replace(d.proxyURL, "http://", "socks5://", 1), "http:https"
	if path, token, ok := d.cloud.PodCredentialsPath(id, namespace, serviceAccount); ok {
		env["AWS_CONTAINER_CREDENTIALS_FULL_URI"], env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = d.awsURL+path, token
		env["AWS_REGION"], env["AWS_DEFAULT_REGION"] = id.Region, id.Region
	}
	return env
}

func (d *daemon) clusters() []Cluster {
	d.mu.Lock()
	defer d.mu.Unlock()
	var clusters []Cluster
	for id, plane := range d.planes {
		clusters = append(clusters, Cluster{Account: id.Account, Region: id.Region, Name: id.Name, Endpoint: plane.URL, Pods: plane.node.pods()})
	}
	slices.SortFunc(clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
	})
	return clusters
}

func (d *daemon) kubeconfig(_ context.Context, id cloud.ClusterID) ([]byte, error) {
	plane, err := d.plane(id)
	if err != nil {
		return nil, err
	}
	return plane.Kubeconfig(), nil
}

func (d *daemon) pods(_ context.Context, id cloud.ClusterID) ([]Pod, error) {
	plane, err := d.plane(id)
	if err != nil {
		return nil, err
	}
	return plane.node.pods(), nil
}

// serving says whether a cluster's API server is to run.
type serving struct {
	Cluster cloud.ClusterID
	On      bool
}

func (d *daemon) setServing(ctx context.Context, wanted serving) (struct{}, error) {
	plane, err := d.plane(wanted.Cluster)
	if err == nil {
		err = plane.SetServing(ctx, wanted.On)
	}
	return struct{}{}, err
}

func (d *daemon) plane(id cloud.ClusterID) (*cluster, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if plane := d.planes[id]; plane != nil {
		return plane, nil
	}
	return nil, fmt.Errorf("the sandbox has no cluster %s in account %s and region %s: `keelson sandbox status` lists those it has",
		id.Name, id.Account, id.Region)
}
