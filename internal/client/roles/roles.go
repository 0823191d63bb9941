// Package roles asks STS whether the caller may assume an IAM role, and IAM how old a role or a user is. Only the
// command links it, so main.go does not compile the AWS SDK.
package roles

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go"
)

// Assume assumes a role with this process's credentials. It returns the variables that make the AWS CLI act as that role.
func Assume(ctx context.Context, region, roleARN string) ([]string, error) {
	var assumed *sts.AssumeRoleOutput
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
	if err == nil {
		assumed, err = sts.NewFromConfig(cfg).AssumeRole(ctx, &sts.AssumeRoleInput{RoleArn: &roleARN, RoleSessionName: new("keelson")})
	}
	if err != nil {
		return nil, fmt.Errorf("assume %s: %w", roleARN, err)
	}
	c := cmp.Or(assumed.Credentials, &types.Credentials{})
	return []string{
		"AWS_ACCESS_KEY_ID=" + aws.ToString(c.AccessKeyId), "AWS_SECRET_ACCESS_KEY=" + aws.ToString(c.SecretAccessKey),
		"AWS_SESSION_TOKEN=" + aws.ToString(c.SessionToken),
	}, nil
}

// Try assumes a role with this process's credentials, and drops the session.
func Try(ctx context.Context, region, roleARN string) error {
	_, err := Assume(ctx, region, roleARN)
	return err
}

// Denied reports whether STS refuses the caller a role. Any other failure is no refusal.
func Denied(ctx context.Context, region, roleARN string) bool {
	refusal, answered := errors.AsType[smithy.APIError](Try(ctx, region, roleARN))
	return answered && refusal.ErrorCode() == "AccessDenied"
}
