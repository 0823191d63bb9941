package roles

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/smithy-go"
)

// ErrDenied is IAM's refusal to show a role or a user to the caller.
var ErrDenied = errors.New("you may not read it in IAM")

// Created returns when a role or a user was created, and the zero time if the caller's account has none of that ARN.
func Created(ctx context.Context, region, arn string) (time.Time, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(region))
	if err != nil {
		return time.Time{}, err
	}
	found, created, err := lookUp(ctx, iam.NewFromConfig(cfg), arn)
	refusal, answered := errors.AsType[smithy.APIError](err)
	switch {
	case answered && refusal.ErrorCode() == "NoSuchEntity":
		return time.Time{}, nil
	case answered && refusal.ErrorCode() == "AccessDenied":
		return time.Time{}, fmt.Errorf("%s: %w", arn, ErrDenied)
	case err != nil:
		return time.Time{}, fmt.Errorf("look up %s: %w", arn, err)
	case aws.ToString(found) != arn: // a namesake under another path
		return time.Time{}, nil
	}
	return aws.ToTime(created), nil
}

func lookUp(ctx context.Context, client *iam.Client, arn string) (found *string, created *time.Time, err error) {
	name := new(path.Base(arn))
	if strings.Contains(arn, ":user/") {
		answer, err := client.GetUser(ctx, &iam.GetUserInput{UserName: name})
		if err != nil {
			return nil, nil, err
		}
		return answer.User.Arn, answer.User.CreateDate, nil
	}
	answer, err := client.GetRole(ctx, &iam.GetRoleInput{RoleName: name})
	if err != nil {
		return nil, nil, err
	}
	return answer.Role.Arn, answer.Role.CreateDate, nil
}
