version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    depguard:
      rules:
        go-git:
          files: ["!**/gitsrc/**"]
          deny:
            - pkg: github.com/go-git
              desc: only gitsrc reads repositories
        tablewriter:
          files: ["!**/internal/doc/**"]
          deny:
            - pkg: github.com/olekukonko/tablewriter
              desc: a view builds a doc.Table
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
    rules:
      # An error for users ends with a sentence that says what to do.
      - linters: [revive, staticcheck]
        text: "error-strings|ST1005"
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
