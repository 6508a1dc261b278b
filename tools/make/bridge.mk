.PHONY: bench-bridges

ONECLI_SDK_VERSION := 2.2.1
ONECLI_SDK := $(TOOLS)/onecli-sdk

$(ONECLI_SDK)/$(ONECLI_SDK_VERSION):
	$(call npm-install,@onecli-sh/sdk)

e2e-deps: $(ONECLI_SDK)/$(ONECLI_SDK_VERSION)

bench-bridges: ## Measure what each bridge adds to a request that the rules settle
	go test -run '^$$' -bench Bridges -benchtime 3000x -timeout 10m ./clients/bridge
