config:
  keelson:account: "111111111111"
  keelson:region: us-east-1
  keelson:backend: s3://example-dev
  keelson:protect: true
  keelson:logDays: 30
  keelson:tags: {team: platform, cost: "0120", since: "2026-01-01"}
  keelson:network: {cidr: 10.10.0.0/16, zones: [us-east-1a, us-east-1b], flowLogs: false, endpoints: [ecr.api]}
  keelson:access:
    admins: ["arn:aws:iam::111111111111:role/admin"]
    viewers: ["arn:aws:iam::111111111111:role/developer"]
    publicCidrs: [203.0.113.0/24]
  keelson:ci: {gitlab: example/platform, host: git.example.com}
  keelson:dns: {zone: dev.example.com, zoneId: Z0123456789, delegated: true}
  keelson:gitops: {repo: "https://git.example.com/platform.git"}
  keelson:hub: {cluster: hub, members: {stage: {account: "022222222222"}}}
  keelson:nodeGroups:
    batch: {os: bottlerocket, arch: arm64, spot: true, size: 1, maxSize: 5, taints: [{key: batch, effect: NoSchedule}]}
  keelson:clusters:
    hub:
      version: "1.35"
      addons:
        kube-prometheus-stack: {storageGiB: 20, grafana: {adminPassword: {secure: AAA}}}
    shop:
      version: "1.35"
      delivery: argocd
      labels: {tier: web}
      apps: {web: {revision: next}}
      addons:
        karpenter: {nodePools: {gpu: {capacityTypes: [spot], architectures: [amd64], weight: 5, taints: [{key: gpu, effect: NoExecute}]}}}
  keelson:addons:
    aws-load-balancer-controller: {scheme: internet-facing, targetType: ip}
    cert-manager: {email: platform@example.com, solver: dns01}
    external-dns: {policy: upsert-only}
    kyverno: {policies: {tags: {action: Deny}}}
    metrics-server: {values: {replicas: 2, ratio: 0.5, tag: "1.10", answer: "no", quiet: false, args: [], none: ""}}
    widgets:
      repo: oci://registry.example.com/charts
      version: 1.2.3
      provides: [Widget.example.com]
      needs: [cert-manager]
      objects: [{apiVersion: example.com/v1, kind: Widget, metadata: {name: first}}]
      iam: [{actions: ["s3:GetObject"], resources: ["arn:aws:s3:::widgets/*"]}]
  keelson:teams:
    shop: {repos: ["https://git.example.com/*"], namespaces: [shop], clusters: [shop]}
  keelson:apps:
    web:
      team: shop
      type: helm
      path: apps/web
      redeploy: onChange
      values: {replicas: 2}
      images: {web: {image: "registry.example.com/web:main", values: {reference: image}}}
