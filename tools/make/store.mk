.PHONY: bench-store faults soak

bench-store: ## Measure a recorded decision on both stores, and pages and counts over a large record
	go test -run '^$$' -bench . -p 1 -timeout 20m ./server/internal/store/... ./server/internal/decision

SEED ?= 1
LONG_RUN = SAYSO_BIN=$(CURDIR)/bin go test -tags e2e -count=1 -v -timeout 60m ./e2e/faults -long

faults: build ## Check the invariants through 100,000 calls and 100 faults (SEED=N picks others)
	$(LONG_RUN) -seed $(SEED) -run 'InvariantsHold|FasterSettings|Catches'

soak: build ## Check that memory, goroutines and the store stay flat through a million calls
	$(LONG_RUN) -run Soak
