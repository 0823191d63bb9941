package cloud

import (
	"github.com/keelson-platform/keelson/internal/base/policy"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/identity"
	"github.com/keelson-platform/keelson/internal/sandbox/cloud/needs"
)

// authorize returns the first denial among the rights that a call needs.
func (c *Cloud) authorize(caller *identity.Session, call needs.Call) error {
	ctx := call.Context()
	if free, err := c.identity.IsAdministrator(ctx, caller); free || err != nil {
		return err
	}
	all, err := needs.Of(call, c.moto)
	if err != nil {
		return err
	}
	for _, need := range all {
		err := c.identity.Authorize(ctx, caller, need.Request, func(request policy.Request) (bool, error) {
			if need.Holder == "" {
				return false, nil
			}
			return c.moto.Grants(ctx, call.Scope, need.Holder, request)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
