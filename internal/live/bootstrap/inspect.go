package bootstrap

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/smithy-go/middleware"
)

// Locate returns a backend's bucket, its region, and the folder under which Pulumi keeps everything.
func Locate(req Request) (bucket, region, root string, err error) {
	state, err := parseBackend(req.Backend, req.Account)
	return state.bucket, state.owner.Region, state.root(), err
}

// ErrDiffers says that Run would create or repair something.
var ErrDiffers = errors.New("missing, or not as bootstrap sets it")

// Finding is the condition of the bucket, the key, or one of their settings.
type Finding struct {
	Kind, Name string
	// Err is nil, ErrDiffers, or the reason why there is no telling.
	Err error
}

// Inspect takes Run's steps for the bucket and the key, with clients that cannot write. It leaves out the settings of
// what it cannot find, and the tags.
func Inspect(ctx context.Context, cfg aws.Config, req Request) ([]Finding, error) {
	state, err := parseBackend(req.Backend, req.Account)
	if err != nil {
		return nil, err
	}
	cfg.Region = req.Account.Region
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), func(stack *middleware.Stack) error {
		if !slices.ContainsFunc([]string{"Describe", "Get", "Head", "List"}, func(verb string) bool { return strings.HasPrefix(stack.ID(), verb) }) {
			return ErrDiffers
		}
		return nil
	})
	r := run{req: req, kms: kms.NewFromConfig(cfg), bucket: openBucket(cfg, state)}
	var findings []Finding
	lacking := map[string]bool{}
	for _, step := range r.steps() {
		subject, setting, _ := strings.Cut(step.kind, " ")
		if subject != "bucket" && subject != "key" || setting == "tags" || lacking[subject] {
			continue
		}
		_, err := step.ensure(ctx)
		lacking[subject] = err != nil && setting == ""
		findings = append(findings, Finding{step.kind, step.name, err})
	}
	return findings, nil
}
