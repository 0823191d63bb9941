package eks

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// describeHold is how long DescribeCluster waits for a cluster that is being created. Waiters back off to 10 seconds
// between calls, and holding the call lets them hear of the cluster when it is ready.
const describeHold = 20 * time.Second

func (s *Service) listClusters(in call) ([]byte, error) {
	names := []string{}
	for _, id := range s.Clusters() {
		if id == in.clusterID(id.Name) {
			names = append(names, id.Name)
		}
	}
	return answer("clusters", names)
}

func (s *Service) describeCluster(in call) ([]byte, error) {
	if c, err := s.lock(in.clusterID(in.PathValue("cluster"))); err == nil {
		c.mu.Unlock()
		select {
		case <-c.started:
		case <-time.After(describeHold):
		case <-in.Context().Done():
		}
	}
	return s.read(func(_ call, c *cluster) ([]byte, error) {
		c.Health = c.Health.tagged(c.Tags)
		return answer("cluster", c)
	})(in)
}

func (s *Service) deleteCluster(in call) ([]byte, error) {
	c, err := s.lock(in.clusterID(in.PathValue("cluster")))
	if err != nil {
		return nil, err
	}
	defer c.mu.Unlock()
	switch {
	case c.Status == deleting:
		return answer("cluster", c)
	case len(c.nodegroups) > 0:
		return nil, inUse("Cluster has nodegroups attached: %s", strings.Join(sortedKeys(c.nodegroups), ", "))
	case len(c.profiles) > 0:
		return nil, inUse("Cluster has Fargate profiles attached: %s", strings.Join(sortedKeys(c.profiles), ", "))
	case *c.DeletionProtection:
		return nil, invalidRequest("Cluster %s has deletion protection. Turn it off first.", c.Name)
	}

	c.Status = deleting
	if err = s.stop(c); err == nil {
		err = s.moto.DeleteSecurityGroup(context.WithoutCancel(in.Context()), c.id.scope(), c.VPC.ClusterGroupID)
	}
	if err != nil {
		c.Status, c.Health = failed, unhealthy("InternalFailure", err.Error())
		return nil, fmt.Errorf("deleting cluster %s: %w", c.Name, err)
	}
	s.forget(c)
	s.leaveLogs(c)
	return answer("cluster", c)
}

// stop ends the control plane. It gives up the cluster's lock meanwhile, since an API server that is shutting down
// waits for its requests, and those may be waiting for Authenticate.
func (s *Service) stop(c *cluster) error {
	c.mu.Unlock()
	defer c.mu.Lock()
	c.cancel()
	<-c.started
	if !c.running {
		return nil
	}
	err := s.planes.Stop(c.id)
	c.running = err != nil
	return err
}
