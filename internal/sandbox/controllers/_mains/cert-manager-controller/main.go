// This program runs cert-manager's control loops. Upstream's own main is in a module that has no versions, so go cannot
// fetch it. This one has upstream's defaults, takes the chart's usual flags and its config file, and refuses other flags.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	config "github.com/cert-manager/cert-manager/internal/apis/config/controller"
	defaults "github.com/cert-manager/cert-manager/internal/apis/config/controller/v1alpha1"
	"github.com/cert-manager/cert-manager/pkg/controller"
	gateways "github.com/cert-manager/cert-manager/pkg/controller/certificate-shim/gateways"
	"github.com/cert-manager/cert-manager/pkg/controller/configfile"
	"github.com/cert-manager/cert-manager/pkg/healthz"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/acme"
	dns "github.com/cert-manager/cert-manager/pkg/issuer/acme/dns/util"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/ca"
	_ "github.com/cert-manager/cert-manager/pkg/issuer/selfsigned"
	"github.com/cert-manager/cert-manager/pkg/logs"
	"github.com/cert-manager/cert-manager/pkg/util/feature"
)

func main() {
	logs.InitLogs()
	ctx := logs.NewContext(context.Background(), logs.Log, "controller")
	c := configure()
	check(logs.ValidateAndApply(&c.Logging))
	check(feature.DefaultMutableFeatureGate.SetFromMap(c.FeatureGates))
	factory := must(controller.NewContextFactory(ctx, options(c)))
	shared := must(factory.Build())

	health := healthz.NewServer(c.LeaderElectionConfig.HealthzTimeout)
	go func() { check(health.Start(ctx, must(net.Listen("tcp", c.HealthzListenAddress)))) }()

	election := c.LeaderElectionConfig
	leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: must(resourcelock.New(resourcelock.LeasesResourceLock, election.Namespace, "cert-manager-controller",
			shared.Client.CoreV1(), shared.Client.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: must(os.Hostname())})),
		LeaseDuration: election.LeaseDuration, RenewDeadline: election.RenewDeadline, RetryPeriod: election.RetryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { startLoops(ctx, c, factory, shared) },
			OnStoppedLeading: func() { check(fmt.Errorf("lost the lease in %s", election.Namespace)) },
		},
	})
}

// configure lays the flags over the config file, and that over the defaults.
func configure() *config.ControllerConfiguration {
	file := configfile.New()
	check(file.DecodeAndConfigure([]byte("apiVersion: controller.config.cert-manager.io/v1alpha1\nkind: ControllerConfiguration")))
	c := file.Config
	path := pflag.String("config", "", "")
	pflag.StringVar(&c.ClusterResourceNamespace, "cluster-resource-namespace", c.ClusterResourceNamespace, "")
	pflag.StringVar(&c.LeaderElectionConfig.Namespace, "leader-election-namespace", c.LeaderElectionConfig.Namespace, "")
	pflag.StringVar(&c.ACMEHTTP01Config.SolverImage, "acme-http01-solver-image", c.ACMEHTTP01Config.SolverImage, "")
	pflag.IntVar(&c.MaxConcurrentChallenges, "max-concurrent-challenges", c.MaxConcurrentChallenges, "")
	pflag.BoolVar(&c.EnableCertificateOwnerRef, "enable-certificate-owner-ref", c.EnableCertificateOwnerRef, "")
	pflag.BoolVar(&c.ACMEDNS01Config.RecursiveNameserversOnly, "dns01-recursive-nameservers-only", false, "")
	logs.AddFlagsNonDeprecated(&c.Logging, pflag.CommandLine)
	pflag.Parse()
	if *path != "" {
		check(file.DecodeAndConfigure(must(os.ReadFile(*path))))
		*c = *file.Config
		pflag.Parse()
	}
	return c
}

func options(c *config.ControllerConfiguration) (o controller.ContextOptions) {
	o.KubernetesAPIQPS, o.KubernetesAPIBurst = c.KubernetesAPIQPS, c.KubernetesAPIBurst
	o.ClusterResourceNamespace, o.MaxConcurrentChallenges = c.ClusterResourceNamespace, c.MaxConcurrentChallenges
	o.ClusterIssuerAmbientCredentials, o.IssuerAmbientCredentials = c.ClusterIssuerAmbientCredentials, c.IssuerAmbientCredentials
	o.EnableOwnerRef, o.CopiedAnnotationPrefixes = c.EnableCertificateOwnerRef, c.CopiedAnnotationPrefixes
	o.CertificateRequestMinimumBackoffDuration = c.CertificateRequestMinimumBackoffDuration
	o.CertificateRequestMaximumBackoffDuration = c.CertificateRequestMaximumBackoffDuration
	o.EnableGatewayAPI, o.GatewayAPIExtraProtocols = c.GatewayAPIConfig.Enabled, sets.New(c.GatewayAPIConfig.ExtraProtocols...)

	dns01, http01, shim := c.ACMEDNS01Config, c.ACMEHTTP01Config, c.IngressShimConfig
	o.DNS01Nameservers = dns.RecursiveNameservers // those of resolv.conf: a pod in the sandbox reaches no others
	o.DNS01CheckAuthoritative, o.DNS01CheckRetryPeriod = !dns01.RecursiveNameserversOnly, dns01.CheckRetryPeriod
	o.HTTP01SolverImage, o.ACMEHTTP01SolverRunAsNonRoot = http01.SolverImage, http01.SolverRunAsNonRoot
	o.HTTP01SolverResourceRequestCPU = resource.MustParse(http01.SolverResourceRequestCPU)
	o.HTTP01SolverResourceRequestMemory = resource.MustParse(http01.SolverResourceRequestMemory)
	o.HTTP01SolverResourceLimitsCPU = resource.MustParse(http01.SolverResourceLimitsCPU)
	o.HTTP01SolverResourceLimitsMemory = resource.MustParse(http01.SolverResourceLimitsMemory)
	o.DefaultIssuerName, o.DefaultIssuerKind, o.DefaultIssuerGroup = shim.DefaultIssuerName, shim.DefaultIssuerKind, shim.DefaultIssuerGroup
	o.DefaultAutoCertificateAnnotations = shim.DefaultAutoCertificateAnnotations
	return o
}

func startLoops(ctx context.Context, c *config.ControllerConfiguration, factory *controller.ContextFactory, shared *controller.Context) {
	names := slices.Clone(defaults.DefaultEnabledControllers)
	if c.GatewayAPIConfig.Enabled {
		names = append(names, gateways.ControllerName)
	}
	for _, name := range names {
		loop := must(controller.Known()[name](factory))
		go func() { check(loop.Run(c.NumberOfConcurrentWorkers, ctx)) }()
	}
	// An informer factory starts only the informers that the loops have asked for by now.
	shared.SharedInformerFactory.Start(ctx.Done())
	shared.KubeSharedInformerFactory.Start(ctx.Done())
	shared.HTTP01ResourceMetadataInformersFactory.Start(ctx.Done())
	shared.GWShared.Start(ctx.Done())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
