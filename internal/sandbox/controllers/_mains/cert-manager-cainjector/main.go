// This program runs cert-manager's CA injector for every kind that it knows. It takes the chart's usual flags, and refuses others.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	core "k8s.io/api/core/v1"
	crds "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes/scheme"
	logsapi "k8s.io/component-base/logs/api/v1"
	services "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	certificates "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"github.com/cert-manager/cert-manager/pkg/controller/cainjector"
	"github.com/cert-manager/cert-manager/pkg/logs"
	"github.com/cert-manager/cert-manager/pkg/util"
)

func main() {
	logs.InitLogs()
	logging := logsapi.NewLoggingConfiguration()
	logs.AddFlagsNonDeprecated(logging, pflag.CommandLine)
	options := ctrl.Options{LeaderElection: true, LeaderElectionID: "cert-manager-cainjector-leader-election"}
	pflag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "kube-system", "")
	pflag.StringVar(&options.Metrics.BindAddress, "metrics-listen-address", "0.0.0.0:9402", "")
	pflag.Parse()
	check(logs.ValidateAndApply(logging))
	ctrl.SetLogger(logs.Log)

	check(crds.AddToScheme(scheme.Scheme))
	check(services.AddToScheme(scheme.Scheme))
	check(certificates.AddToScheme(scheme.Scheme))
	// The injector watches only the metadata of Secrets.
	options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&core.Secret{}}}
	manager, err := ctrl.NewManager(util.RestConfigWithUserAgent(ctrl.GetConfigOrDie(), "cainjector"), options)
	check(err)
	ctx := context.Background()
	check(cainjector.RegisterAllInjectors(ctx, manager, cainjector.SetupOptions{
		EnableCertificatesDataSource: true,
		EnabledReconcilersFor: map[string]bool{
			cainjector.MutatingWebhookConfigurationName: true, cainjector.ValidatingWebhookConfigurationName: true,
			cainjector.APIServiceName: true, cainjector.CustomResourceDefinitionName: true,
		},
	}))
	check(manager.Start(ctx))
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
