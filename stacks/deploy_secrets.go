package stacks

import (
	"encoding/json"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/keelson-platform/keelson/internal/base/late"
	"github.com/keelson-platform/keelson/internal/base/tree"
	"github.com/keelson-platform/keelson/internal/declare/pending"
	"github.com/keelson-platform/keelson/internal/stackfile"
)

// readSecrets takes the stack file's encrypted values from the engine, which has decrypted them.
func (d *deployment) readSecrets() error {
	d.late = pending.Values{}
	for key, path := range d.file.Secrets() {
		value, found := d.decrypted(path)
		if !found && !d.offline {
			d.file.At(path...).Refuse("set it again with pulumi config set --secret --path", "Pulumi has not decrypted this value")
		}
		d.late[late.Names(late.Secret(key))[0]] = pulumi.ToSecret(pulumi.String(value)).(pulumi.StringOutput)
	}
	return nil
}

func (d *deployment) decrypted(path []string) (string, bool) {
	section, _ := d.ctx.GetConfig(stackfile.Namespace + path[0])
	var node any
	if json.Unmarshal([]byte(section), &node) != nil {
		return "", false
	}
	for _, key := range path[1:] {
		list, _ := node.([]any)
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(list) {
			node = list[i]
		} else {
			node = tree.Get[any](node, key)
		}
	}
	value, found := node.(string)
	return value, found
}
