version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - gocritic
    - misspell # no locale, so British spelling passes
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt
    - goimports

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
