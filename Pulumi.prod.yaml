# yaml-language-server: $schema=keelson.schema.json
config:
  keelson:account: "333333333333"
  keelson:region: us-east-1
  keelson:backend: s3://example-keelson-prod
  keelson:network:
    cidr: 10.30.0.0/16
    zones: [us-east-1a, us-east-1b, us-east-1c]
  keelson:access:
    admins: ["arn:aws:iam::333333333333:role/platform-admin"]
    viewers: ["arn:aws:iam::333333333333:role/developer"]
    publicCidrs: [203.0.113.0/24]
  keelson:ci:
    github: example/platform
  keelson:dns:
    zone: prod.example.com
  keelson:gitops:
    repo: https://github.com/example/platform.git
    revision: main
  keelson:hub:
    cluster: hub
  keelson:clusters:
    hub: {version: "1.35"}
    payments: {version: "1.35"}
    shop: {version: "1.35"}
  keelson:addons:
    aws-load-balancer-controller: {}
    cert-manager: {email: platform@example.com}
    external-dns: {}
    external-secrets: {}
    kube-prometheus-stack: {}
    kyverno: {}
    metrics-server: {}
