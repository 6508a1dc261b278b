.PHONY: dist

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

dist: ## Build archives and their checksums into dist/ (VERSION=, PLATFORMS=)
	tools/dist dist $(VERSION) $(PLATFORMS)

e2e-deps: tools
