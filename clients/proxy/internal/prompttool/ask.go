package prompttool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/proxy/internal/waiting"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

func tool() *mcp.Tool {
	return &mcp.Tool{
		Name:        "ask",
		Description: "Answers the harness's permission prompts. It is not for the model to call.",
		InputSchema: json.RawMessage(`{"type":"object","required":["tool_name","input"],"properties":{` +
			`"tool_name":{"type":"string"},"input":{"type":"object"},"tool_use_id":{"type":"string"}}}`),
	}
}

// An asker answers the call in one HTTP request, whose context carries the caller's token.
type asker struct {
	gate *sayso.Client
	http *http.Request
}

// ask never returns an error, nor marks a deny as one: a model works around what looks like a broken tool.
func (a asker) ask(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call, err := a.read(request.Params.Arguments)
	var d sayso.Decision
	if err != nil {
		d = sayso.NotRun(fmt.Errorf("the request for permission cannot be read: %w", err))
	} else {
		d = a.check(ctx, request, call)
	}
	answer := rawjson.Object{"behavior": rawjson.Quote("allow"), "updatedInput": call.Arguments}
	switch {
	case d.Verdict == sayso.Rewrite:
		answer["updatedInput"] = d.Arguments
	case !d.Allowed():
		answer = rawjson.Object{"behavior": rawjson.Quote("deny"), "message": rawjson.Quote(d.Message)}
		if d.Detail.GetStop() {
			answer["interrupt"] = rawjson.Value("true")
		}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(answer.Encode())}}}, nil
}

// read makes the call. Claude Code sends neither its folder nor its session, so headers may.
func (a asker) read(text []byte) (sayso.Call, error) {
	arguments, err := rpc.Members(text, "tool_name", "input", "tool_use_id")
	if err != nil {
		return sayso.Call{}, err
	}
	header := a.http.Header
	call := sayso.Call{
		Harness: "claude-code", ID: arguments["tool_use_id"].String(), Tool: arguments["tool_name"].String(), Arguments: arguments["input"],
		SessionID: header.Get("Sayso-Session"), Cwd: header.Get("Sayso-Workspace"), Home: header.Get("Sayso-Home"),
	}
	if call.Tool == "" || !arguments["input"].IsObject() {
		return call, errors.New("it needs a tool_name, and an input that is an object")
	}
	doubtful, err := rpc.CheckKeys(arguments["input"])
	if doubtful {
		call.Completeness = saysov1.Completeness_COMPLETENESS_PARTIAL
	}
	return call, err
}

func (a asker) check(ctx context.Context, request *mcp.CallToolRequest, call sayso.Call) sayso.Decision {
	token := request.Params.GetProgressToken()
	if token != nil {
		progress := 0.0
		defer waiting.Beat(func() {
			progress++
			// A client that has left ends the check.
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: progress, Message: waiting.Message})
		})()
	}
	d := a.gate.CheckCall(a.http.Context(), call, sayso.Options{Seam: sayso.Seam{RewriteCall: true, ShowReason: true}, Wait: waiting.Limit(token != nil)})
	a.gate.Abandon(a.http.Context(), sayso.Withdrawal{Call: &call})
	return d
}
