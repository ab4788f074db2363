version: "2"
run:
  build-tags: [vm]
  timeout: 10m
linters:
  enable: [bodyclose, errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    misspell:
      ignore-rules: [matallb]
    staticcheck:
      # An error's second sentence is advice for the user, so it may end in punctuation.
      checks: [all, -ST1005, -QF1008]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
