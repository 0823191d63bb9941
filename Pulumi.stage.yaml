# yaml-language-server: $schema=keelson.schema.json
config:
  keelson:account: "222222222222"
  keelson:region: us-east-1
  keelson:backend: s3://example-keelson-stage
  keelson:network:
    cidr: 10.20.0.0/16
    zones: [us-east-1a, us-east-1b]
  keelson:access:
    admins: ["arn:aws:iam::222222222222:role/platform-admin"]
    publicCidrs: [203.0.113.0/24]
  keelson:ci:
    github: example/platform
  keelson:dns:
    zone: stage.example.com
  keelson:gitops:
    repo: https://github.com/example/platform.git
    revision: main
  keelson:hub: # dev's
    account: "111111111111"
    region: us-east-1
    cluster: dev-hub
  keelson:clusters:
    shop: {version: "1.35"}
  keelson:addons:
    aws-load-balancer-controller: {}
    cert-manager: {email: platform@example.com}
    external-dns: {}
    external-secrets: {}
    metrics-server: {}
