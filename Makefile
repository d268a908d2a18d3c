GO ?= go

# Stamped into the binary: its version, and the default GOPROXY and GOSUMDB of this Go, for machines that have none.
VERSION ?= $(shell git describe --tags --match 'v*' --always --dirty 2>/dev/null)
DEFAULT_PROXY ?= $(shell sed -n 's/^GOPROXY=//p' "$$($(GO) env GOROOT)/go.env")
DEFAULT_SUMDB ?= $(shell sed -n 's/^GOSUMDB=//p' "$$($(GO) env GOROOT)/go.env")
LDFLAGS = -s -w -X main.version=$(VERSION) -X main.defaultProxy=$(DEFAULT_PROXY) -X main.defaultSumDB=$(DEFAULT_SUMDB)

GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build install demo test lint bench dist clean

build:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/moddiff

install:
	CGO_ENABLED=0 $(GO) install -trimpath -ldflags '$(LDFLAGS)' ./cmd/moddiff

demo: build
	@GO='$(GO)' sh testdata/demo/run.sh bin/moddiff $(ARGS)

# Tests that need one of these programs skip without it.
test:
	$(GO) mod download
	$(GO) test -timeout 30m ./...
	@command -v sshd >/dev/null || [ -x /usr/sbin/sshd ] || echo 'Skipped the tests over SSH: sshd is not installed.'
	@command -v gitea >/dev/null || [ -n "$$MODDIFF_GITEA" ] || echo 'Skipped the test on a real Gitea: gitea is not on PATH.'
	@command -v actionlint >/dev/null || echo 'Skipped the check of the CI recipes: actionlint is not on PATH.'
	@command -v govulncheck >/dev/null || echo 'Skipped the comparison with govulncheck: it is not on PATH.'
	@[ -n "$$MODDIFF_SARIF_SCHEMA" ] || echo 'Skipped the check of SARIF against its schema: MODDIFF_SARIF_SCHEMA is not set.'
	@[ -n "$$MODDIFF_WINE" ] || echo 'Skipped the test of the Windows build: MODDIFF_WINE is not set.'
	@[ -n "$$MODDIFF_CORPUS" ] || echo 'Skipped the tests on real releases: MODDIFF_CORPUS is not set.'

lint:
	$(GO) vet ./...
	GOOS=darwin $(GO) vet ./...
	GOOS=windows $(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

bench: build
	$(GO) run ./tools/bench -moddiff bin/moddiff $(ARGS)

dist:
	$(GO) run ./tools/dist -version '$(or $(VERSION),devel)' -ldflags '$(LDFLAGS)' $(ARGS)

clean:
	rm -rf bin dist
