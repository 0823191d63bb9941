name: keelson
description: A fleet of EKS clusters, with their infra charts
runtime: go
config:
  # A resource without an explicit provider would land in whatever account or cluster the shell points at.
  pulumi:disable-default-providers: ["*"]
