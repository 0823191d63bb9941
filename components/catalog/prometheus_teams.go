package catalog

import "github.com/keelson-platform/keelson/components/addon"

// monitoringForTeams returns the chart's extraManifests that let a namespace's admin write monitors and rules. The
// chart's own createAggregateClusterRoles would also let it run Prometheuses and Alertmanagers through the operator.
//
// They are a map, to which a stack file can add. A list in its place removes the rights along with their guard.
func monitoringForTeams() addon.Values {
	guard := noFilesInMonitors.objects()
	return addon.Values{
		"keelson-monitor-files":         guard[0],
		"keelson-monitor-files-binding": guard[1],
		"keelson-monitoring-admin": addon.Object{
			"apiVersion": "rbac.authorization.k8s.io/v1",
			"kind":       "ClusterRole",
			"metadata":   addon.Values{"name": "keelson-monitoring-admin", "labels": addon.Values{"rbac.authorization.k8s.io/aggregate-to-admin": "true"}},
			"rules": []addon.Values{{
				"apiGroups": []string{monitoringAPI.name},
				"resources": []string{ServiceMonitor.Plural, PodMonitor.Plural, PrometheusRule.Plural},
				"verbs":     []string{"get", "list", "watch", "create", "update", "patch", "delete"},
			}},
		},
	}
}

// noFilesInMonitors keeps Prometheus from sending its own token, or another of its files, to a team's pod. Only
// ServiceMonitors can name files. Prometheus's arbitraryFSAccessThroughSMs would also drop the chart's monitors of the
// kubelets, so this exempts whoever may create Prometheuses anywhere. An existing monitor can still lose its finalizers.
var noFilesInMonitors = guard{
	name: "keelson-monitor-files",
	kind: ServiceMonitor,
	allows: "object.?spec.?endpoints.orValue([]).all(e, e.?bearerTokenFile.orValue('') == '' && e.?tlsConfig.?caFile.orValue('') == '' && " +
		"e.?tlsConfig.?certFile.orValue('') == '' && e.?tlsConfig.?keyFile.orValue('') == '') || " +
		"(oldObject != null && oldObject.?spec == object.?spec) || " +
		"authorizer.group('" + monitoringAPI.name + "').resource('prometheuses').check('create').allowed()",
	message: "a team's ServiceMonitor cannot read Prometheus's files: use authorization.credentials, or tlsConfig.ca, cert and keySecret, " +
		"with a Secret in its own namespace",
}
