.PHONY: lint lint-go lint-proto lint-rego lint-web lint-python

lint: lint-proto lint-rego lint-web lint-python lint-go ## Run every linter (`make tools` installs them)

# golangci-lint caches findings with the path of the checkout that they were found in, so each checkout has its own cache.
lint-go:
	GOLANGCI_LINT_CACHE=$(TOOLS)/cache/golangci-lint golangci-lint run --allow-parallel-runners ./...
	go mod tidy -diff

lint-proto:
	buf lint
	buf format --diff --exit-code
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && buf generate -o "$$fresh" && diff -r gen "$$fresh/gen" \
		|| { echo "gen/ is not current: run make generate"; exit 1; }

lint-rego:
	REGAL_DISABLE_VERSION_CHECK=1 regal lint rego

lint-web:
	biome ci .

lint-python:
	ruff check clients/python
	ruff format --check clients/python
	cd clients/python && mypy
