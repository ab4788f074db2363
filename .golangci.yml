version: "2"
run:
  build-tags: [vm, live, system]
linters:
  enable: [bodyclose, depguard, errorlint, misspell, unconvert, unparam, wastedassign]
  settings:
    depguard:
      rules:
        imports-go-one-way:
          files: ["**/internal/**", "!**/modules/internal/**", "!**/cmd/runner/internal/**", "!$test"]
          deny:
            - {pkg: github.com/runner/runner/engine, desc: the public API stands on the internal packages}
            - {pkg: github.com/runner/runner/modules, desc: the engine is handed its modules}
        modules-know-no-engine:
          files: ["**/modules/**", "**/internal/module/**", "**/internal/kube/kubemodule/**", "!$test"]
          deny:
            - {pkg: github.com/runner/runner/engine, desc: a module knows only its contract}
            - {pkg: github.com/runner/runner/internal/run/execute, desc: a module knows only its contract}
            - {pkg: github.com/runner/runner/internal/playbook, desc: a module knows only its contract}
            - {pkg: github.com/runner/runner/internal/run/schedule, desc: a module knows only its contract}
        modules-need-no-client:
          files: ["**/modules/**", "!$test"]
          deny:
            - {pkg: k8s.io/client-go, desc: put the work behind kubernetes.Clusters}
            - {pkg: github.com/runner/runner/internal/kube$, desc: put the work behind kubernetes.Clusters}
        the-engine-knows-no-language:
          files:
            ["**/internal/playbook/*.go", "**/internal/run/vars/**", "**/internal/run/schedule/**", "**/internal/run/task/**",
             "**/internal/run/execute/**", "**/internal/run/walk/**", "**/internal/value/*.go", "**/internal/module/**", "!$test"]
          deny:
            - {pkg: github.com/hashicorp/hcl, desc: expressions are behind value.Expression}
            - {pkg: github.com/runner/runner/internal/lang/hclexpr, desc: expressions are behind value.Expression}
            - {pkg: github.com/zclconf/go-cty, desc: cty stays at the edge}
    misspell:
      ignore-rules: [matallb]
    staticcheck:
      # An error's second sentence is advice for the user, so it may end in punctuation. The QF checks are matters of taste.
      checks: [all, -ST1005, -QF1002, -QF1003, -QF1008]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
