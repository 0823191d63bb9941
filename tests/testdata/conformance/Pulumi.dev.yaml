# `make conformance` pulls this stack's charts. They are all that its tests use.
config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://example-dev
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b]}
  keelson:access: {admins: ["arn:aws:iam::111111111111:role/admin"], publicCidrs: [203.0.113.0/24]}
  keelson:dns: {zone: dev.example.com}
  keelson:gitops: {repo: "https://git.example.com/platform.git"}
  keelson:hub: {cluster: hub}
  keelson:clusters: {hub: {version: "1.35"}}
  keelson:addons:
    argo-rollouts: {}
    aws-load-balancer-controller: {}
    cert-manager: {email: platform@example.com}
    external-dns: {}
    flux2: {}
    karpenter: {}
    kyverno: {}
