config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://example-keelson-dev
  keelson:network:
    cidr: 10.10.0.0/16
    zones: [us-east-1a, us-east-1b]
  keelson:access:
    admins: ["arn:aws:iam::111111111111:role/platform-admin"]
    publicCidrs: [203.0.113.0/24]
  keelson:gitops:
    repo: https://github.com/example/platform.git
  keelson:hub:
    cluster: hub
  keelson:clusters:
    hub: {version: "1.35"}
    shop: {version: "1.35"}
  keelson:addons:
    cert-manager: {email: platform@example.com}
    external-secrets: {}
    queue-operator: {replicas: 4}
  keelson:extensions:
    database: {cluster: shop, namespace: orders, refreshInterval: 5m}
