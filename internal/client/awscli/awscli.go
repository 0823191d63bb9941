// Package awscli calls AWS through its CLI, which deploying needs anyway. The SDK's EC2 client alone takes minutes to compile.
package awscli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Input is a call's request, with the fields as the API names them.
type Input = map[string]any

// Error is a failed run of the CLI.
type Error struct {
	Operation string
	// Code is AWS's name for the error, such as AccessDenied. It is empty if AWS has not answered. It is the one part
	// of the CLI's complaint that is sure to hold no credential.
	Code    string
	Message string
}

func (e *Error) Error() string { return "aws " + e.Operation + ": " + e.Message }

// Code returns the Code of an Error, and "" for any other error.
func Code(err error) string {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return ""
}

var errorCode = regexp.MustCompile(`An error occurred \(([\w.]+)\)`)

// Call makes one call, such as "ec2 describe-volumes", and decodes all pages of its answer into out, unless that is nil.
func Call(ctx context.Context, region, operation string, in Input, out any) error {
	flags := []string{"--region", region, "--output", "json"}
	if in != nil {
		request, err := json.Marshal(in)
		if err != nil {
			return fmt.Errorf("encode the request of aws %s: %w", operation, err)
		}
		flags = append(flags, "--cli-input-json", string(request))
	}
	answer, err := Run(ctx, nil, operation, flags...)
	if err != nil || out == nil || len(bytes.TrimSpace(answer)) == 0 {
		return err
	}
	return json.Unmarshal(answer, out)
}

// Run returns what the CLI prints for an operation. The variables in env, as NAME=value, are added to this process's.
func Run(ctx context.Context, env []string, operation string, flags ...string) ([]byte, error) {
	var problems strings.Builder
	cmd := exec.CommandContext(ctx, "aws", append(strings.Fields(operation), flags...)...)
	cmd.Env = slices.Concat(os.Environ(), []string{"AWS_PAGER=", "AWS_CLI_AUTO_PROMPT=off"}, env)
	cmd.Stderr, cmd.WaitDelay = &problems, time.Second
	answer, err := cmd.Output()
	if err == nil {
		return answer, nil
	}
	failure := &Error{Operation: operation, Message: strings.TrimSpace(problems.String())}
	if failure.Message == "" {
		return nil, fmt.Errorf("aws %s: %w", operation, err)
	}
	if match := errorCode.FindStringSubmatch(failure.Message); match != nil {
		failure.Code = match[1]
	}
	return nil, failure
}
