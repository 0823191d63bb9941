package controlplane

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"strings"

	"github.com/keelson-platform/keelson/internal/client/kube"
)

const (
	rbac = "rbac.authorization.k8s.io/v1"
	// policyGroup, followed by an access policy's name, is the group that has the policy's rights in every namespace.
	policyGroup = "eks:policy:"
	// scopesKey lists, among a user's extras, the policies that hold in some namespaces only, as POLICY/NAMESPACE.
	scopesKey = "sandbox.keelson.dev/scopes"
	viewAll   = "eks:admin-view"
)

// policyRoles gives each access policy's ClusterRoles. As on EKS, Admin, Edit and View are fixed lists that do not
// grow when a chart aggregates its own kinds into the roles of those names.
var policyRoles = map[string][]string{
	"AmazonEKSClusterAdminPolicy": {"cluster-admin"},
	"AmazonEKSAdminPolicy":        {"system:aggregate-to-admin", "system:aggregate-to-edit", "system:aggregate-to-view"},
	"AmazonEKSEditPolicy":         {"system:aggregate-to-edit", "system:aggregate-to-view"},
	"AmazonEKSViewPolicy":         {"system:aggregate-to-view"},
	"AmazonEKSAdminViewPolicy":    {viewAll},
}

func bindPolicies(ctx context.Context, client *kube.Client) error {
	err := client.Create(ctx, kube.Resource(rbac, "clusterroles"), fields{
		"metadata": fields{"name": viewAll},
		"rules":    []map[string][]string{{"apiGroups": {"*"}, "resources": {"*"}, "verbs": {"get", "list", "watch"}}},
	}, nil)
	if err != nil {
		return err
	}
	for policy, roles := range policyRoles {
		for _, role := range roles {
			err := client.Create(ctx, kube.Resource(rbac, "clusterrolebindings"), fields{
				"metadata": fields{"name": policyGroup + policy + ":" + role},
				"roleRef":  fields{"kind": "ClusterRole", "name": role},
				"subjects": []fields{{"kind": "Group", "name": policyGroup + policy}},
			}, nil)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// reviewer serves one of the API server's review kinds, given the function from its spec to its status.
func reviewer[Spec any](review func(context.Context, Spec) (fields, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			APIVersion, Kind string
			Spec             Spec
		}
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		status, err := review(r.Context(), request.Spec)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		writeJSON(w, fields{"apiVersion": request.APIVersion, "kind": request.Kind, "status": status})
	})
}

func writeJSON(w http.ResponseWriter, body fields) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // It fails only when the caller has gone.
}

func (p *Plane) reviewToken(_ context.Context, spec struct{ Token string }) (fields, error) {
	if p.opts.Authenticate == nil {
		return fields{"authenticated": false}, nil
	}
	user, err := p.opts.Authenticate(spec.Token)
	if err != nil {
		p.log.Info("refused a token", "reason", err)
		return fields{"authenticated": false, "error": err.Error()}, nil
	}
	groups, extra := append([]string{}, user.Groups...), map[string][]string{}
	for _, policy := range user.Policies {
		if len(policy.Namespaces) == 0 {
			groups = append(groups, policyGroup+policy.Name)
		}
		for _, namespace := range policy.Namespaces {
			extra[scopesKey] = append(extra[scopesKey], policy.Name+"/"+namespace)
		}
	}
	return fields{"authenticated": true, "user": fields{"username": user.Name, "groups": groups, "extra": extra}}, nil
}

type accessSpec struct {
	Extra              map[string][]string
	ResourceAttributes fields
}

// reviewAccess hears what RBAC did not allow. In a namespace that a policy's scope matches, it allows what RBAC
// allows that policy's group. So a scope needs no RoleBinding, and may hold a wildcard or name a future namespace.
func (p *Plane) reviewAccess(ctx context.Context, spec accessSpec) (fields, error) {
	namespace, _ := spec.ResourceAttributes["namespace"].(string)
	var groups []string
	for _, scope := range spec.Extra[scopesKey] {
		policy, pattern, _ := strings.Cut(scope, "/")
		if matches, _ := path.Match(pattern, namespace); matches && namespace != "" {
			groups = append(groups, policyGroup+policy)
		}
	}
	if len(groups) == 0 {
		return fields{"allowed": false}, nil
	}
	var answer struct{ Status struct{ Allowed bool } }
	err := p.Client.Create(ctx, kube.Resource("authorization.k8s.io/v1", "subjectaccessreviews"),
		fields{"spec": fields{"groups": groups, "resourceAttributes": spec.ResourceAttributes}}, &answer)
	return fields{"allowed": answer.Status.Allowed}, err
}
