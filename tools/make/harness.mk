.PHONY: lint-extensions

HARNESSES := $(TOOLS)/harnesses

e2e-deps: $(HARNESSES)/installed
lint: lint-extensions

# The stamp is a copy of the list, so that a fresh checkout beside an old install does not install again.
$(HARNESSES)/installed: e2e/harness/package.json
	@cmp -s $< $@ || { mkdir -p $(HARNESSES) && cp $< $(HARNESSES)/ \
		&& npm install --prefix $(HARNESSES) --no-audit --no-fund --no-package-lock --loglevel error; }
	@cp $< $@

lint-extensions: $(HARNESSES)/installed
	$(HARNESSES)/node_modules/.bin/tsc --project clients/hook/tsconfig.json
