package bootstrap

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
	patience   = time.Minute
)

// hasCode reports whether err is an AWS error with one of the codes.
func hasCode(err error, codes ...string) bool {
	var api interface{ ErrorCode() string }
	return errors.As(err, &api) && slices.Contains(codes, api.ErrorCode())
}

// eventually repeats a call for as long as it fails with one of the codes. IAM, KMS and S3 all go on denying for some
// seconds that what they just created exists.
func eventually[In, Out, Option any](
	ctx context.Context, call func(context.Context, In, ...Option) (Out, error), in In, codes ...string,
) (Out, error) {
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		out, err := call(ctx, in)
		if !hasCode(err, codes...) || time.Now().After(deadline) {
			return out, err
		}
		select {
		case <-ctx.Done():
			return out, errors.Join(ctx.Err(), err)
		case <-time.After(pause):
		}
	}
}
