# Run `make help` for the targets. Those of one topic are in tools/make.

TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(PATH)

# Everything is built as it is released, so that the programs, the linter and the archives share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.DEFAULT_GOAL := build
.PHONY: build test e2e e2e-deps generate help

build: ## Build sayso and sayso-hook into bin/
	go build -o bin/ ./cmd/...

test: ## Run the tests with the race detector
	env -u CGO_ENABLED -u GOFLAGS go test -race ./...

# Each topic adds what its end-to-end tests need as a prerequisite.
e2e-deps: ## Install the programs that the end-to-end tests drive

e2e: build e2e-deps ## Run the end-to-end tests against the built programs
	SAYSO_BIN=$(CURDIR)/bin go test -tags e2e -count=1 -p 1 -timeout 20m ./e2e/...

generate: ## Generate gen/ from proto/
	buf format -w
	buf generate

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | sort | expand -t 18

include tools/make/*.mk
