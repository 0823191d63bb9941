# Runs the real controllers in the sandbox, which takes too long for every change. It needs no account and no secret.
name: Conformance

on:
  schedule:
    - cron: 41 2 * * 1
  workflow_dispatch:

permissions: {}

jobs:
  conformance:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - name: Let the controllers have namespaces of their own
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # The runner's image has Miniconda, in the folder that CONDA names.
      - run: PATH="$PATH:$CONDA/bin" make conformance
