# Needs Go, Node and Python. Everything else is fetched on first use.

GENERATED := internal/store dashboard sdk/js/bundle
NPM := npm --prefix sdk/js
PYTHON ?= python3
VENV := sdk/python/.venv

# As for a release, Go builds with no C, paths or debugging data. That links faster, and lets every clone share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath -gcflags=all=-dwarf=false

.PHONY: build quick test test-go test-race test-js test-python test-apps test-mcp-servers test-sso test-firefox test-clients test-mcp test-agents test-live test-proxies chaos fuzz lint lint-go lint-js lint-python generate check-generated bench dist test-dist fixture

build:
	go build -o bin/sayso ./cmd/server

# The checks that need no database and no browser, for use between edits.
NEEDS_POSTGRES := /internal/postgres|/api/apitest
quick: lint-js lint-python test-python
	go vet ./...
	go test $$(go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./... | grep -Ev '$(NEEDS_POSTGRES)' | cut -d ' ' -f 1)
	$(NPM) run test:quick

# The browser tests come last and alone. Beside the Go tests, the two take longer in all.
test:
	$(MAKE) --no-print-directory -j2 check-generated bin/golangci-lint $(VENV)/installed
	$(MAKE) --no-print-directory -j2 lint
	$(MAKE) --no-print-directory -j3 test-go test-python build
	$(MAKE) --no-print-directory test-js

# go test would vet the code again, which the linter has done. Some packages' tests mostly wait, so more run than there are cores.
test-go:
	go test -vet=off -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) ./...

# The race detector makes a test that moves megabytes ten times slower, and changes what it allocates, so
# those tests are left out, as are most seeds of the rules.
test-race: export CGO_ENABLED := 1
# By default the detector waits a second at exit, and asks the kernel for new pages whenever 64 KiB are allocated.
test-race: export GORACE := atexit_sleep_ms=0 clear_shadow_mmap_threshold=1073741824
test-race:
	go test -race -vet=off -skip ^TestAtSize $$(go list ./... | grep -v /api/rules)
	go test -race -vet=off ./api/rules -run KeepsTheRules -seed 1

# The quick start's test runs its Python program too.
test-js: build sdk/js/node_modules $(VENV)/installed
	tools/scripts/browser.sh
	$(NPM) test

test-python: $(VENV)/installed
	cd sdk/python && .venv/bin/pytest -q

# Follows the guide for existing APIs on a real Gitea: the one on PATH, or else conda-forge's.
GITEA ?= $(or $(shell command -v gitea),.cache/gitea/bin/gitea)
test-apps: build sdk/js/node_modules $(VENV)/installed $(GITEA)
	tools/scripts/browser.sh
	cd sdk/js && GITEA='$(abspath $(GITEA))' node_modules/.bin/vitest run -c test/apps/vitest.config.ts gitea

# Signs in to the dashboard at a real OpenID Connect provider.
test-sso: build sdk/js/node_modules sdk/js/test/apps/provider/node_modules
	tools/scripts/browser.sh
	cd sdk/js && node_modules/.bin/vitest run -c test/apps/vitest.config.ts company

.cache/gitea/bin/gitea:
	@command -v micromamba >/dev/null || { echo 'Install Gitea or micromamba first, or name Gitea with GITEA=' >&2; exit 1; }
	micromamba create --yes --quiet --prefix '$(CURDIR)/.cache/gitea' --override-channels --channel conda-forge gitea=1.25.5

# Calls two MCP servers that others wrote, on loopback: the Go library's example of everything, and Playwright's.
MCP_SERVERS := $(CURDIR)/.cache/mcp-servers
CHROMIUM_FOR_MCP := $(or $(CHROMIUM),$(shell command -v chromium-headless-shell || command -v chromium))
test-mcp-servers: $(MCP_SERVERS)/node_modules
	go build -o '$(MCP_SERVERS)/' github.com/modelcontextprotocol/go-sdk/conformance/everything-server
	MCP_SERVERS='$(MCP_SERVERS)' CHROMIUM='$(or $(CHROMIUM_FOR_MCP),$(error install Chromium, or name it with CHROMIUM=))' \
		go test -tags mcpservers -run ^TestReal -count 1 ./internal/executor/mcp

$(MCP_SERVERS)/node_modules:
	npm install --prefix '$(MCP_SERVERS)' --ignore-scripts --no-audit --no-fund @playwright/mcp@0.0.88

# Runs the widget's main flows in an installed Firefox, such as Debian's firefox-esr.
FIREFOX ?= $(shell command -v firefox-esr || command -v firefox)
test-firefox: build sdk/js/node_modules sdk/js/test/firefox/node_modules
	cd sdk/js && FIREFOX='$(or $(FIREFOX),$(error install Firefox, or name it with FIREFOX=))' node_modules/.bin/vitest run -c test/firefox/vitest.config.js

# Installs CopilotKit and assistant-ui, a thousand packages, so `make test` leaves it out.
test-clients: build sdk/js/node_modules sdk/js/test/stock/node_modules
	tools/scripts/browser.sh
	cd sdk/js && node_modules/.bin/vitest run -c test/stock/vitest.config.ts

# Runs the official conformance suite of MCP, which needs Node 22: the one that NODE22 names, or else conda-forge's.
NODE22 ?= .cache/node22/bin/node
test-mcp: tools/conformance/node_modules $(NODE22)
	NODE22='$(abspath $(NODE22))' go test -tags mcp -count 1 ./tools/conformance

# Signs the official TypeScript and Python clients of MCP in, with a person in a browser.
MCP_PYTHON := $(CURDIR)/.cache/mcp-python
test-agents: build sdk/js/node_modules sdk/js/test/mcp/node_modules $(MCP_PYTHON)/installed
	tools/scripts/browser.sh
	cd sdk/js && MCP_PYTHON='$(MCP_PYTHON)/bin/python' node_modules/.bin/vitest run -c test/mcp/vitest.config.ts

$(MCP_PYTHON)/installed: sdk/js/test/mcp/requirements.txt
	$(PYTHON) -m venv --clear '$(MCP_PYTHON)'
	'$(MCP_PYTHON)/bin/pip' install --quiet --requirement $<
	@touch $@

.cache/node22/bin/node:
	@command -v micromamba >/dev/null || { echo 'Install micromamba first, or name Node 22 with NODE22=' >&2; exit 1; }
	micromamba create --yes --quiet --prefix '$(CURDIR)/.cache/node22' --override-channels --channel conda-forge nodejs=22

# Downloads a model of several gigabytes, so CI leaves it out.
test-live:
	go test -tags live -run Live -count 1 -timeout 60m -v ./api

test-proxies: export PATH := $(PATH):/usr/sbin
test-proxies:
	@command -v nginx >/dev/null && command -v pgbouncer >/dev/null || \
	{ [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y --no-install-recommends nginx pgbouncer; } || \
	{ echo 'Install nginx and PgBouncer first. On Debian: sudo apt-get install nginx pgbouncer' >&2; exit 1; }
	go test -tags proxies -run 'Nginx|PgBouncer' -count 1 ./api

# For a shorter run: make chaos CHAOS='-turns 600'
chaos: build
	go run ./tools/chaos $(CHAOS)

# Go fuzzes one target at a time. `make test` runs only their seeds.
FUZZ ?= -fuzztime 15s -parallel 1
fuzz:
	@set -e; for file in $$(git ls-files '*/fuzz_test.go'); do for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
		echo $$target; go test ./$$(dirname $$file) -run '^$$' -fuzz "^$$target\$$" -fuzzminimizetime 1s $(FUZZ); done; done

lint: lint-go lint-js lint-python

lint-go: bin/golangci-lint
	bin/golangci-lint run --build-tags live,proxies,mcp

lint-js: sdk/js/node_modules
	$(NPM) run lint
	$(NPM) run typecheck
	cd tools/bench/peers && ../../../sdk/js/node_modules/.bin/biome check --error-on-warnings

lint-python: $(VENV)/installed
	cd sdk/python && .venv/bin/ruff check --config pyproject.toml . ../../tools/scripts ../../tools/bench/peers/*.py
	cd sdk/python && .venv/bin/ruff format --check --config pyproject.toml . ../../tools/scripts ../../tools/bench/peers/*.py
	cd sdk/python && .venv/bin/mypy

GENERATORS := bin/sqlc bin/templ sdk/js/node_modules
generate: $(GENERATORS)
	bin/sqlc generate
	bin/templ generate -path dashboard
	$(NPM) run build

check-generated: $(GENERATORS)
	@before=$$(find $(GENERATED) -type f | sort | xargs cksum) && $(MAKE) --no-print-directory generate || exit; \
	[ "$$before" = "$$(find $(GENERATED) -type f | sort | xargs cksum)" ] || \
	{ echo 'Generated files were out of date. Run "make generate" and commit the result.' >&2; exit 1; }

bench: build tools/bench/peers/node_modules sdk/js/node_modules .cache/fastmcp/installed
	go build -o .cache/gomcp ./tools/bench/peers/gomcp
	go run ./tools/bench $(BENCH)

.cache/fastmcp/installed: tools/bench/peers/requirements.txt
	$(PYTHON) -m venv --clear .cache/fastmcp
	.cache/fastmcp/bin/pip install --quiet --no-deps --requirement $<
	@touch $@

# One for each system that has an embedded Postgres.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
VERSION ?= $(shell git describe --tags --always --dirty)

dist: sdk/js/node_modules $(VENV)/installed
	tools/scripts/dist.sh $(VERSION) $(PLATFORMS)

# Tries what `make dist` built, and what is committed, as a stranger would.
test-dist: sdk/js/node_modules
	tools/scripts/test-dist.sh
	tools/scripts/browser.sh
	cd sdk/js && node_modules/.bin/vitest run -c test/apps/vitest.config.ts quick-start

# Stores a database that every later version must open. Make one for each release.
fixture:
	go test -count 1 -run NewFixture ./internal/backup -fixture $(or $(NAME),$(error name the fixture: make fixture NAME=v0.2))

# Each tool is pinned in a module of its own, so that its dependencies do not become the SDK's.
bin/%: tools/%/go.mod tools/%/go.sum
	cd tools/$* && go build -o ../../$@ tool

%/node_modules: %/package-lock.json
	npm --prefix $* ci
	@touch $@

$(VENV)/installed: sdk/python/requirements.txt
	$(PYTHON) -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile --no-deps --requirement $<
	@touch $@
