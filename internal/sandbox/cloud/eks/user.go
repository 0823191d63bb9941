package eks

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/identity"
)

// User is who a principal is in one cluster.
type User struct {
	Name     string
	Groups   []string
	Policies []Policy
}

// Policy is an EKS access policy, such as AmazonEKSClusterAdminPolicy. Without namespaces it covers the cluster.
type Policy struct {
	Name       string
	Namespaces []string
}

// User maps a session through its principal's access entry. The aws-auth ConfigMap is not read.
func (s *Service) User(id ClusterID, session *identity.Session) (User, error) {
	c, err := s.lock(id)
	if err != nil {
		return User{}, err
	}
	defer c.mu.Unlock()

	arn := session.Principal.ARN()
	e := c.entries[arn]
	if e == nil {
		return User{}, fmt.Errorf("%s has no access entry in cluster %s", arn, id.Name)
	}
	roleID := session.RoleID
	if roleID == "" && e.roleID != "" { // A login stands for whichever role has its name now.
		role, err := s.moto.Role(context.Background(), session.Principal)
		if err != nil {
			return User{}, err
		}
		if role != nil {
			roleID = role.ID
		}
	}
	if !e.admits(roleID) {
		return User{}, fmt.Errorf("the access entry of %s in cluster %s is for another role of that name: create the entry again", arn, id.Name)
	}
	placeholders := strings.NewReplacer(
		"{{SessionName}}", strings.ReplaceAll(session.Name, "@", "-"),
		"{{SessionNameRaw}}", session.Name,
		"{{EC2PrivateDNSName}}", session.Name,
	)
	user := User{Name: placeholders.Replace(e.Username), Groups: slices.Clone(e.Groups)}
	for _, policy := range sortedKeys(e.policies) {
		user.Policies = append(user.Policies, Policy{
			Name: path.Base(policy), Namespaces: append([]string(nil), e.policies[policy].Scope.Namespaces...),
		})
	}
	return user, nil
}
