# METADATA
# title: Tools
# description: The harnesses' own planning tools, web search, and MCP tools that the table knows to be harmless.
package sayso.std.tools

allow contains {"id": "harmless"} if {
	input.action.kind == "tool"
	input.action.class in {"planning", "read_only", "effects", "local", "search", "query"}
}
