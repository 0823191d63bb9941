package identity

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"time"

	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

const (
	assumeRole = "sts:AssumeRole"
	tagSession = "sts:TagSession"

	podSessionLife = 6 * time.Hour
	chainedLimit   = time.Hour
)

// PodService is the principal that assumes roles for EKS Pod Identity.
const PodService = "pods.eks.amazonaws.com"

type assumption struct {
	role       wire.Principal
	name       string
	externalID string
	life       time.Duration
	tags       map[string]string
	transitive map[string]string
}

func (s *Service) assume(ctx context.Context, caller *Session, a assumption) (*Session, error) {
	target, err := s.role(ctx, a.role)
	if err != nil {
		return nil, err
	}
	if target == nil {
		return nil, s.deny(caller, assumeRole, a.role.ARN(), "there is no such role")
	}
	own, err := s.rightsOf(ctx, caller)
	if err != nil {
		return nil, err
	}

	keys := map[string]string{"sts:RoleSessionName": a.name}
	if a.externalID != "" {
		keys["sts:ExternalId"] = a.externalID
	}
	addTags(keys, "aws:RequestTag/", a.tags)
	actions := []string{assumeRole}
	if len(a.tags)+len(caller.transitive) > 0 {
		actions = append(actions, tagSession)
	}
	for _, action := range actions {
		request := own.complete(policy.Request{Action: action, Resource: target.ARN, Context: keys})
		// IAM stores a role that a trust policy names by its unique id, so a later role of that name is a stranger.
		if own.Role == nil || own.Role.Created <= target.TrustWritten {
			request.ARNs = []string{caller.Principal.ARN(), caller.ARN()}
		}
		trust := target.Trust.Evaluate(request)
		identity, reason := own.decide(request)
		trustSuffices := trust == policy.Allowed && caller.Principal.Account == a.role.Account
		switch {
		case trust == policy.Silent || trust == policy.Denied:
			return nil, s.deny(caller, action, target.ARN, explain(trust, "the role's trust policy"))
		case identity == policy.Denied || identity == policy.Silent && !trustSuffices:
			return nil, s.deny(caller, action, target.ARN, reason)
		}
	}

	limit := target.MaxSession
	if caller.Principal.IsRole() {
		limit = chainedLimit
	}
	if a.life > limit {
		return nil, invalid("DurationSeconds exceeds %.0f, the limit for this caller and role.", limit.Seconds())
	}
	maps.Copy(a.tags, caller.transitive)
	maps.Copy(a.transitive, caller.transitive)
	return s.issue(&Session{Principal: a.role, Name: a.name, RoleID: target.ID, tags: a.tags, transitive: a.transitive}, a.life), nil
}

// Pod is a workload that has a Pod Identity association.
type Pod struct {
	Role                      wire.Principal
	ClusterARN, ClusterName   string
	Namespace, ServiceAccount string
}

// AssumeForPod starts the session that EKS would give a pod, with its transitive tags.
func (s *Service) AssumeForPod(ctx context.Context, pod Pod) (*Session, error) {
	role, err := s.role(ctx, pod.Role)
	if err != nil {
		return nil, err
	}
	if role == nil {
		return nil, s.record(pod.Role, PodService, assumeRole, pod.Role.ARN(), "there is no such role")
	}
	tags := map[string]string{
		"eks-cluster-arn":            pod.ClusterARN,
		"eks-cluster-name":           pod.ClusterName,
		"kubernetes-namespace":       pod.Namespace,
		"kubernetes-service-account": pod.ServiceAccount,
		"kubernetes-pod-name":        pod.ServiceAccount + "-0",
		"kubernetes-pod-uid":         wire.UUID(),
	}
	keys := map[string]string{"aws:SourceAccount": pod.Role.Account, "aws:SourceArn": pod.ClusterARN}
	addTags(keys, "aws:RequestTag/", tags)
	for _, action := range []string{assumeRole, tagSession} {
		decision := role.Trust.Evaluate(policy.Request{Action: action, Resource: role.ARN, Context: keys, Service: PodService})
		if decision != policy.Allowed {
			return nil, s.record(pod.Role, PodService, action, role.ARN, explain(decision, "the role's trust policy"))
		}
	}
	name := "eks-pod-" + rand.Text()
	return s.issue(&Session{Principal: pod.Role, Name: name, RoleID: role.ID, tags: tags, transitive: tags}, podSessionLife), nil
}

func invalid(format string, args ...any) error {
	return wire.Errorf(http.StatusBadRequest, "ValidationError", format, args...)
}
