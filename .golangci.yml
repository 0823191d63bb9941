version: "2"

run:
  timeout: 30m
  build-tags: [full, charts, conformance]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - misspell
    - nolintlint
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    exhaustive:
      # A switch on one of Keelson's own choices, such as a delivery, names every case.
      ignore-enum-types: '^(reflect|go\.yaml\.in|github\.com/(pulumi|aws))[./]'
    forbidigo:
      forbid:
        - pattern: ^os\.(Setenv|Unsetenv|Clearenv)$
          msg: pass an option as a value; only session.Site.Enter changes the environment
  exclusions:
    presets: [std-error-handling]
    rules:
      # The first runs only in tests, and the second only in the sandbox's daemon.
      - path: internal/(base/fixture/|sandbox/serve\.go)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
