// Package awscli calls AWS through its CLI, which deploying needs anyway. The SDK's EC2 client alone takes minutes to compile.
package awscli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Input is a call's request, with the fields as the API names them.
type Input = map[string]any

// Call makes one call, such as "ec2 describe-volumes", and decodes all pages of its answer into out, unless that is nil.
func Call(ctx context.Context, region, operation string, in Input, out any) error {
	args := append(strings.Fields(operation), "--region", region, "--output", "json")
	if in != nil {
		request, err := json.Marshal(in)
		if err != nil {
			return err
		}
		args = append(args, "--cli-input-json", string(request))
	}
	var problems bytes.Buffer
	cmd := exec.CommandContext(ctx, "aws", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "AWS_PAGER=", "AWS_CLI_AUTO_PROMPT=off"), &problems
	answer, err := cmd.Output()
	if text := strings.TrimSpace(problems.String()); err != nil && text != "" {
		return fmt.Errorf("aws %s: %s", operation, text)
	} else if err != nil {
		return fmt.Errorf("aws %s: %w", operation, err)
	}
	if out == nil || len(bytes.TrimSpace(answer)) == 0 {
		return nil
	}
	return json.Unmarshal(answer, out)
}
