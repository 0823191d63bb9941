# The values that the stand-in reads, at the real chart's defaults.
nameOverride: argocd
fullnameOverride: ""
createClusterRoles: true
extraObjects: []
global:
  domain: argocd.example.com
  logging: {format: text, level: info}
  env: []
configs:
  cm:
    create: true
    admin.enabled: true
    application.instanceLabelKey: argocd.argoproj.io/instance
    timeout.reconciliation: 120s
    timeout.reconciliation.jitter: 60s
    timeout.hard.reconciliation: 0s
    # Of the real chart's filters, those that decide when an Application is refreshed in the sandbox.
    resource.customizations.ignoreResourceUpdates.all: "jsonPointers: [/status]"
    resource.customizations.ignoreResourceUpdates.argoproj.io_Application: |
      jsonPointers:
        - /operation
        - /metadata/annotations/argocd.argoproj.io~1refresh
    resource.exclusions: |
      - {apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}
      - {apiGroups: [coordination.k8s.io], kinds: [Lease]}
  params:
    create: true
  rbac:
    create: true
    policy.csv: ""
    policy.default: ""
    policy.matchMode: glob
    scopes: "[groups]"
  secret:
    createSecret: true
controller:
  replicas: 1
  serviceAccount: {create: true, name: argocd-application-controller}
  clusterRoleRules: {enabled: false, rules: []}
applicationSet:
  replicas: 1
  allowAnyNamespace: false
  serviceAccount: {create: true, name: argocd-applicationset-controller}
repoServer:
  replicas: 1
  serviceAccount: {create: true, name: ""}
server:
  replicas: 1
  serviceAccount: {create: true, name: argocd-server}
  clusterRoleRules: {enabled: false, rules: []}
  containerPorts: {server: 8080}
redis:
  enabled: true
