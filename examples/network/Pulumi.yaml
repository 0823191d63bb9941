name: network
description: Keelson's network component in a Pulumi program of its own
runtime: go
config:
  cidr: 10.40.0.0/16
