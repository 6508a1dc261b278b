.PHONY: bench-store

bench-store: ## Measure a recorded decision on both stores, and pages and counts over a large record
	go test -run '^$$' -bench . -p 1 -timeout 20m ./server/internal/store/... ./server/internal/decision
