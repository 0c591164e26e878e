version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, exhaustive, forbidigo, gocritic, misspell, nilerr, nolintlint, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      # Progress and messages for people have nowhere else to report a failed write.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    exhaustive:
      # A switch on a Layout must name them all. One on a Kind may have a default.
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - {pattern: '^time\.LoadLocation$', msg: "it reads the host's zone files; use zones.Load"}
    misspell:
      ignore-rules: [cancelled, ect]
  exclusions:
    rules:
      # Tests check against Go's own reading of the zones.
      - {path: '_test\.go$', linters: [forbidigo]}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
