version: "2"
run:
  build-tags: [vm, live, system, settings, upstream, galaxy, cluster, recovery, testdata]
linters:
  # The borders between packages are held by tests/design, over all dependencies.
  enable: [bodyclose, errorlint, gocognit, gocyclo, misspell, nestif, revive, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 20
    gocyclo:
      min-complexity: 15
    misspell:
      ignore-rules: [matallb]
    revive:
      rules:
        - name: early-return
        - name: if-return
        - name: indent-error-flow
        - name: superfluous-else
        - name: unreachable-code
        - name: useless-break
    staticcheck:
      # An error's second sentence is advice for the user, so it may end in punctuation. The QF checks are matters of taste.
      checks: [all, -ST1005, -QF1002, -QF1003, -QF1008]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
