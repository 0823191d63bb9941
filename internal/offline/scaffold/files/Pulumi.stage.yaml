# yaml-language-server: $schema=keelson.schema.json
config:
  keelson:account: "222222222222"
  keelson:region: us-east-1
  keelson:backend: s3://example-keelson-stage # bootstrap creates it, under a name that nobody else has
  keelson:network:
    cidr: 10.20.0.0/16
    zones: [us-east-1a, us-east-1b]
  keelson:access:
    admins: ["arn:aws:iam::222222222222:role/platform-admin"]
    publicCidrs: [203.0.113.0/24] # who can reach the clusters
  # keelson:ci: {github: example/platform} # the repository whose pipelines may deploy
  keelson:gitops:
    repo: https://github.com/example/platform.git # this project
  keelson:hub:
    cluster: hub
  keelson:clusters:
    hub: {version: "1.35"}
    shop: {version: "1.35"}
  keelson:addons:
    metrics-server: {}
