package eks

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/keelson-platform/keelson/internal/sandbox/cloud/identity"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/wire"
)

// call is one request, and who made it.
type call struct {
	*http.Request
	caller *identity.Session
	region string
	gate   Gate
}

// Gate returns an error if the caller may not make a call, which is named as in the API.
type Gate func(operation, resource string) error

type (
	// A handler encodes its own answer, because it must do so before it gives up its cluster's lock.
	handler        func(call) ([]byte, error)
	clusterHandler func(call, *cluster) ([]byte, error)
	callKey        struct{}
)

// Serve answers a call to EKS.
func (s *Service) Serve(w http.ResponseWriter, r *http.Request, caller *identity.Session, region string, gate Gate) {
	s.mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callKey{}, call{caller: caller, region: region, gate: gate})))
}

func (s *Service) authorized(operation string, serve handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		in := r.Context().Value(callKey{}).(call)
		in.Request = r
		var body []byte
		err := in.gate(operation, s.subject(in))
		if err == nil {
			body, err = serve(in)
		}
		if err != nil {
			wire.WriteError(w, wire.JSON, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	}
}

// subject returns the ARN that IAM checks a call against: that of the innermost thing that it names. If that does
// not exist, its ARN is unknown.
func (s *Service) subject(in call) string {
	if arn := in.PathValue("arn"); arn != "" {
		return arn
	}
	id := in.clusterID(in.PathValue("cluster"))
	if id.Name == "" {
		return "*"
	}
	if c, err := s.lock(id); err == nil {
		defer c.mu.Unlock()
		if g := c.nodegroups[in.PathValue("nodegroup")]; g != nil {
			return g.ARN
		}
		if p := c.profiles[in.PathValue("profile")]; p != nil {
			return p.ARN
		}
		if a := c.addons[in.PathValue("addon")]; a != nil {
			return a.ARN
		}
		if e := c.entries[in.PathValue("principal")]; e != nil {
			return e.ARN
		}
		if _, verb, _ := strings.Cut(in.URL.Path, "/identity-provider-configs/"); c.provider != nil && verb != "" && verb != "associate" {
			return c.provider.ARN
		}
		if a := c.associations[in.PathValue("association")]; a != nil {
			return a.ARN
		}
	}
	if slices.ContainsFunc([]string{"nodegroup", "profile", "addon", "principal", "association"}, func(part string) bool { return in.PathValue(part) != "" }) {
		return ""
	}
	return id.arn("cluster")
}

// read runs a handler under the lock of the cluster that the path names.
func (s *Service) read(serve clusterHandler) handler {
	return func(in call) ([]byte, error) {
		c, err := s.lock(in.clusterID(in.PathValue("cluster")))
		if err != nil {
			return nil, err
		}
		defer c.mu.Unlock()
		return serve(in, c)
	}
}

// write is read for handlers that need the cluster to be active.
func (s *Service) write(serve clusterHandler) handler {
	return s.read(func(in call, c *cluster) ([]byte, error) {
		if c.Status != active {
			return nil, invalidRequest("Cluster %s is %s, not ACTIVE.", c.Name, c.Status)
		}
		return serve(in, c)
	})
}

func (in call) clusterID(name string) ClusterID {
	return ClusterID{Account: in.caller.Principal.Account, Region: in.region, Name: name}
}

// idempotent is part of most requests. The token is accepted and not remembered.
type idempotent struct {
	Token string `json:"clientRequestToken"`
}

// decode reads a request's body. A field that the sandbox would ignore is refused instead.
func decode[T any](in call) (T, error) {
	var request T
	decoder := json.NewDecoder(in.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		if field, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return request, wire.NotImplemented("the field " + field + " of the EKS call " + in.Pattern)
		}
		return request, invalidParameter("The request's body is not valid: %v", err)
	}
	return request, nil
}

func answer[T any](key string, value T) ([]byte, error) {
	return json.Marshal(map[string]T{key: value})
}

func done() ([]byte, error) { return []byte("{}"), nil }

// sortedKeys is never nil, so that it is encoded as a list.
func sortedKeys[T any](m map[string]T) []string {
	return append([]string{}, slices.Sorted(maps.Keys(m))...)
}
