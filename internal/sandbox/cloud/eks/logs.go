package eks

import (
	"slices"
	"strings"
)

// WritesTo reports whether EKS has more logs for a group that has just been deleted, and so makes it again. A running
// cluster always has, and a deleted one once.
func (s *Service) WritesTo(account, region, group string) bool {
	name, prefixed := strings.CutPrefix(group, "/aws/eks/")
	name, suffixed := strings.CutSuffix(name, "/cluster")
	if !prefixed || !suffixed {
		return false
	}
	id := ClusterID{Account: account, Region: region, Name: name}
	if c, err := s.lock(id); err == nil {
		defer c.mu.Unlock()
		return c.logs()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.lateLogs, id)
	return s.lateLogs[id]
}

// leaveLogs notes the last logs of a deleted cluster, whose lock is held.
func (s *Service) leaveLogs(c *cluster) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lateLogs[c.id] = c.logs()
}

func (c *cluster) logs() bool {
	return slices.ContainsFunc(c.Logging.Setups, func(setup logSetup) bool { return setup.Enabled })
}
