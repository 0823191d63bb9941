package stacks

import (
	"fmt"
	"time"

	"github.com/keelson-platform/keelson/internal/base/eksversion"
	"github.com/keelson-platform/keelson/internal/declare/accounted"
	"github.com/keelson-platform/keelson/internal/operate/rollback"
)

// checkVersionChange refuses a version that EKS would not take a running control plane to.
func (d *deployment) checkVersionChange(c *Cluster, running string) {
	at := d.file.At("clusters", c.Key, "version")
	from, known := eksversion.Parse(running)
	to, _ := eksversion.Parse(c.Version)
	if !known {
		return
	}
	if fix, err := eksversion.CheckChange(from, to); err != nil {
		at.Refuse(fix, "%v", err)
	}
	if to == from+1 && accounted.From(d.ctx) == nil {
		_ = d.ctx.Log.Warn(fmt.Sprintf("plain pulumi takes %s to %s without Keelson's upgrade checks: run `keelson upgrade %s --to %[2]s` first", c.FileKey, to, d.Name), nil) // Without an engine, the next step fails too.
	}
	if to != from-1 {
		return
	}
	obstacle, err := rollback.Cluster{Region: d.Spec.Region, Name: c.Name, Version: from}.Check(d.ctx.Context(), time.Now())
	if err != nil {
		at.Refuse("mend that, or set it to \""+running+"\"", "there is no telling whether EKS would go back to %s: %v", to, err)
	} else if obstacle != nil {
		at.Refuse(obstacle.Fix, "%s", obstacle.Message)
	}
}
