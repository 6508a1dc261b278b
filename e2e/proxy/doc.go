// Package proxy tests `sayso mcp`, `sayso acp` and the permission-prompt tool against real programs: the filesystem
// MCP server, Gemini CLI, opencode and Claude Code. Only the model and the editor are played by the test.
package proxy
