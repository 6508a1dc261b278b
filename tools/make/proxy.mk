MCP_FILESYSTEM_VERSION := 2026.8.31
MCP_FILESYSTEM := $(TOOLS)/mcp-filesystem

$(MCP_FILESYSTEM)/$(MCP_FILESYSTEM_VERSION):
	npm install --prefix $(MCP_FILESYSTEM) --no-save --no-audit --no-fund --ignore-scripts \
		@modelcontextprotocol/server-filesystem@$(MCP_FILESYSTEM_VERSION)
	touch $@

e2e-deps: $(MCP_FILESYSTEM)/$(MCP_FILESYSTEM_VERSION)
