# yaml-language-server: $schema=keelson.schema.json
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
  keelson:ci:
    github: example/platform
  keelson:dns:
    zone: dev.example.com
  keelson:gitops:
    repo: https://github.com/example/platform.git
    revision: main
  keelson:hub:
    cluster: hub
    members:
      stage: {account: "222222222222"}
  keelson:clusters:
    hub: {version: "1.35"}
    shop: {version: "1.35"}
  keelson:addons:
    aws-load-balancer-controller: {}
    cert-manager: {email: platform@example.com}
    metrics-server: {}
  # An application, as docs/apps.md describes:
  # keelson:teams:
  #   shop: {repos: ["https://github.com/example/*"], namespaces: [shop], clusters: [shop]}
  # keelson:apps:
  #   web:
  #     team: shop
  #     type: helm
  #     path: apps/web
  #     images:
  #       web: {image: "registry.example.com/web:main", values: {repository: image.repository, tag: image.tag, digest: image.digest}}
