version: "2"

run:
  build-tags: [integration, engines, dist]
  allow-parallel-runners: true

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, revive, unconvert]
  settings:
    depguard:
      rules:
        one-json-library:
          # Tests read Serac's JSON with another library than the one that wrote it.
          files: ["!$test", "!**/test/**"]
          deny:
            - { pkg: encoding/json, desc: "use github.com/go-json-experiment/json, or its v1 package" }
            - { pkg: github.com/goccy/go-json, desc: "use github.com/go-json-experiment/json, or its v1 package" }
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,*testing.B,testing.TB" }]
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    staticcheck:
      # ST1005 wants errors in lower case, but Iceberg's test suites match their capitals.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
