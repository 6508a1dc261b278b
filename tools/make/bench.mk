.PHONY: allocations bench bench-crowd bench-smoke

CORPUS ?= e2e/speed/testdata/commands.jsonl
RIVAL_VERSION := 2.4.5
RIVAL := $(TOOLS)/cc-safety-net
BENCH = SAYSO_BIN=$(CURDIR)/bin go test -tags e2e -run '^$$' -benchtime 1x -timeout 20m ./e2e/speed -corpus $(abspath $(CORPUS))

$(RIVAL)/$(RIVAL_VERSION):
	$(call npm-install,cc-safety-net)

bench: build $(RIVAL)/$(RIVAL_VERSION) ## Measure sayso beside the floor, OPA and cc-safety-net (CORPUS=FILE; Linux)
	$(BENCH) -bench 'Hooks|Servers|Judging|Sizes|Approvals|Idle'

bench-crowd: build ## Measure one replica with 10,000 waiting calls and 500 watchers
	$(BENCH) -bench Crowd

bench-smoke: build $(RIVAL)/$(RIVAL_VERSION) ## Check that the benchmarks still run; the figures mean nothing
	$(BENCH) -bench . -rounds 1 -turn 200ms -crowd 400

# The race detector changes what is allocated, so `go test -race` skips the guard of the whole judgment.
allocations: ## Check that judging a call allocates no more than it should
	go test -count=1 -run Allocat ./policy ./policy/internal/extract
