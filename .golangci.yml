version: "2"
linters:
  enable: [bodyclose, errorlint, gocritic, modernize, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [(io.Closer).Close, (*os.File).Close]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sayso-dev/sayso]
