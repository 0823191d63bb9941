# Idle until the repository's variable KEELSON_STACKS lists stacks, such as ["dev", "stage", "prod"], but for forks.
name: Review

on: pull_request

permissions: {}

jobs:
  review:
    if: vars.KEELSON_STACKS && github.event.pull_request.head.repo.full_name == github.repository
    strategy:
      fail-fast: false
      matrix:
        stack: ${{ fromJSON(vars.KEELSON_STACKS) }}
    runs-on: ${{ vars[format('KEELSON_RUNNER_{0}', matrix.stack)] || vars.KEELSON_RUNNER || 'ubuntu-latest' }}
    timeout-minutes: 60
    concurrency: # a preview writes nothing, so a newer push may end it
      group: keelson-review-${{ matrix.stack }}-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # the merge, and the branch that it goes into
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: .ci/pipeline review "$STACK" HEAD^1 "$NUMBER"
        env:
          STACK: ${{ matrix.stack }}
          NUMBER: ${{ github.event.pull_request.number }}
          GITHUB_TOKEN: ${{ github.token }}

  # A fork gets no credentials, no runner of yours and no variables. Its check and diff go into the job's summary.
  fork:
    if: github.event.pull_request.head.repo.full_name != github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/tools
      - run: .ci/pipeline fork HEAD^1 >>"$GITHUB_STEP_SUMMARY"
