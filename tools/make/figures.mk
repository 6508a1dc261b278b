.PHONY: figures

figures: ## Judge the calls in FILE (JSON Lines) and print how many were settled; ARGS=-h for options
	@test -n "$(FILE)$(ARGS)" || { echo "name one or more files: make figures FILE=calls.jsonl"; exit 2; }
	@go run ./bench/figures $(ARGS) $(FILE)
