.PHONY: tools

# Programs that only the checks need, from conda-forge, each as PACKAGE=VERSION.
TOOL_PACKAGES := golangci-lint=2.12.2 buf=1.66.0 regal=0.39.0 opa=1.17.0 biome=2.4.10 ruff=0.16.9 mypy=2.3.0 \
	kubernetes-helm=4.2.0 docker-compose=5.5.1
TOOL_PROGRAMS := golangci-lint buf regal opa biome ruff mypy helm docker-compose

# $(call npm-install,PACKAGE) is the recipe for a target FOLDER/VERSION.
npm-install = npm install --prefix $(@D) --no-save --no-audit --no-fund --ignore-scripts $(1)@$(@F) && touch $@

tools: $(TOOLS)/installed ## Install the linters and checkers into .tools/ (needs micromamba)

$(TOOLS)/installed: tools/make/tools.mk
	@command -v micromamba >/dev/null || { echo "make tools needs micromamba on PATH"; exit 1; }
	rm -rf $(TOOLS)/conda
	micromamba create --yes --quiet --prefix $(TOOLS)/conda --override-channels --channel conda-forge $(TOOL_PACKAGES)
	mkdir -p $(TOOLS)/bin
	for program in $(TOOL_PROGRAMS); do ln -sf ../conda/bin/$$program $(TOOLS)/bin/; done
	touch $@
