// This program runs cert-manager's webhook, with upstream's flags and defaults. It takes no config file.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/cert-manager/cert-manager/internal/webhook"
	"github.com/cert-manager/cert-manager/pkg/logs"
	"github.com/cert-manager/cert-manager/pkg/util/feature"
	"github.com/cert-manager/cert-manager/pkg/webhook/options"
)

func main() {
	logs.InitLogs()
	c, err := options.NewWebhookConfiguration()
	check(err)
	options.AddConfigFlags(pflag.CommandLine, c)
	pflag.Parse()
	check(logs.ValidateAndApply(&c.Logging))
	ctrl.SetLogger(logs.Log)
	check(feature.DefaultMutableFeatureGate.SetFromMap(c.FeatureGates))
	server, err := webhook.NewCertManagerWebhookServer(logs.Log, *c)
	check(err)
	check(server.Run(logs.NewContext(context.Background(), logs.Log, "webhook")))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
