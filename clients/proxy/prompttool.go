package proxy

import (
	"net/http"

	"github.com/sayso-gate/sayso/clients/proxy/internal/prompttool"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// PromptTool returns an MCP server with one tool, "ask", for Claude Code's --permission-prompt-tool.
// Each request is made with its caller's bearer token, never with the client's own.
func PromptTool(gate *sayso.Client) http.Handler { return prompttool.New(gate) }
