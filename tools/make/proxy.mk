MCP_FILESYSTEM_VERSION := 2026.8.31
MCP_FILESYSTEM := $(TOOLS)/mcp-filesystem

$(MCP_FILESYSTEM)/$(MCP_FILESYSTEM_VERSION):
	$(call npm-install,@modelcontextprotocol/server-filesystem)

e2e-deps: $(MCP_FILESYSTEM)/$(MCP_FILESYSTEM_VERSION)
