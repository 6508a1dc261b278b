OIDC_PROVIDER_VERSION := 9.16.1
OIDC_PROVIDER := $(TOOLS)/oidc-provider

$(OIDC_PROVIDER)/$(OIDC_PROVIDER_VERSION):
	npm install --prefix $(OIDC_PROVIDER) --no-save --no-audit --no-fund --ignore-scripts oidc-provider@$(OIDC_PROVIDER_VERSION)
	touch $@

e2e-deps: $(OIDC_PROVIDER)/$(OIDC_PROVIDER_VERSION)
