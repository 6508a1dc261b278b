.PHONY: lint-web-types screenshot

TYPESCRIPT_VERSION := 5.9.3
TYPESCRIPT := $(TOOLS)/typescript

$(TYPESCRIPT)/$(TYPESCRIPT_VERSION):
	$(call npm-install,typescript)

lint-web: lint-web-types

lint-web-types: $(TYPESCRIPT)/$(TYPESCRIPT_VERSION)
	go run ./server/internal/dashboard/apitypes > $(TYPESCRIPT)/api.d.ts
	$(TYPESCRIPT)/node_modules/.bin/tsc -p server/internal/dashboard

screenshot: build ## Photograph the dashboard into docs/dashboard.png (needs Chromium)
	CI=true SAYSO_BIN=$(CURDIR)/bin go test -tags e2e -count=1 -run '^TestTour$$' ./e2e/browser -screenshot $(CURDIR)/docs/dashboard.png
