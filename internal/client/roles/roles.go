// Package roles asks STS whether the caller may assume an IAM role, and IAM how old a role or a user is. Only the
// command links it, so main.go does not compile the AWS SDK.
package roles

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
)

// Try assumes a role with this process's credentials, and drops the session.
func Try(ctx context.Context, region, roleARN string) error {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
	if err == nil {
		_, err = sts.NewFromConfig(cfg).AssumeRole(ctx, &sts.AssumeRoleInput{RoleArn: &roleARN, RoleSessionName: new("keelson")})
	}
	if err != nil {
		return fmt.Errorf("assume %s: %w", roleARN, err)
	}
	return nil
}

// Denied reports whether STS refuses the caller a role. Any other failure is no refusal.
func Denied(ctx context.Context, region, roleARN string) bool {
	refusal, answered := errors.AsType[smithy.APIError](Try(ctx, region, roleARN))
	return answered && refusal.ErrorCode() == "AccessDenied"
}
