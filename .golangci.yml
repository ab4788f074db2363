version: "2"
run:
  build-tags: [vm, live]
  timeout: 10m
linters:
  enable: [bodyclose, errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    misspell:
      ignore-rules: [matallb]
    staticcheck:
      # An error's second sentence is advice for the user, so it may end in punctuation. The QF checks are matters of taste.
      checks: [all, -ST1005, -QF1002, -QF1003, -QF1008]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
