# Idle until the repository's variable KEELSON_STACKS lists stacks, such as ["dev", "stage", "prod"].
name: Drift

on:
  schedule:
    - cron: 23 */6 * * *
  workflow_dispatch:

permissions: {}

jobs:
  drift:
    if: vars.KEELSON_STACKS
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.KEELSON_STACKS) }}
    runs-on: ${{ vars[format('KEELSON_RUNNER_{0}', matrix.stack)] || vars.KEELSON_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 60
    # In the deployments' group it would displace one that is queued, and stall behind one that awaits approval.
    concurrency: keelson-drift-${{ matrix.stack }}
    permissions:
      contents: read
      id-token: write
      issues: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: .ci/pipeline drift "$STACK"
        env:
          STACK: ${{ matrix.stack }}
          GITHUB_TOKEN: ${{ github.token }}
