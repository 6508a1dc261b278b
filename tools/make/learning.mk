.PHONY: bench-replay experiment

DECISIONS ?= 1000000

bench-replay: build ## Replay a million decisions (DECISIONS=N) beside in-process judging, with peak memory
	SAYSO_BIN=$(CURDIR)/bin go test -tags e2e -run '^$$' -bench . -benchtime 1x -timeout 30m ./e2e/replay -decisions $(DECISIONS)

experiment: ## Measure what suggestions save: EVERYDAY=FILE LABELLED=FILE (JSON Lines); ARGS=-v lists the rules
	@test -n "$(EVERYDAY)" -a -n "$(LABELLED)" || { echo "name both files: make experiment EVERYDAY=FILE LABELLED=FILE"; exit 2; }
	@go run ./bench/experiment -everyday $(EVERYDAY) -labelled $(LABELLED) $(ARGS)
