// Package gemini translates Gemini CLI's hooks: BeforeTool and AfterTool.
package gemini

import (
	"fmt"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// Adapter returns the adapter.
func Adapter() adapter.Adapter { return adapter.Adapter{Timeout: time.Minute, Read: read} }

func read(payload rawjson.Object, s adapter.Settings) (adapter.Event, error) {
	call, err := adapter.ReadCall(payload)
	if mcp := payload["mcp_context"].Object(); mcp["tool_name"].String() != "" {
		call.Server, call.Tool = mcp["server_name"].String(), mcp["tool_name"].String()
	}
	event := adapter.Event{Call: call, Seam: sayso.Seam{ShowReason: true, Prompt: s.Prompt && interactive(s.Getenv)}}

	switch name := payload["hook_event_name"].String(); strings.ToLower(name) {
	case "beforetool":
		event.Kind, event.Reply, event.Seam.RewriteCall = adapter.Call, beforeCall, true
	case "aftertool":
		event.Kind, event.Reply, event.Result = adapter.Result, afterCall, readResult(payload["tool_response"])
		event.Seam.ReplaceResult, event.Seam.AddContext = true, true
	case "sessionstart", "sessionend", "beforeagent", "afteragent", "beforemodel", "aftermodel", "beforetoolselection", "precompress", "notification":
		return adapter.Event{}, nil
	default:
		return adapter.Event{}, fmt.Errorf("its hook_event_name is %.40q, which is no tool event of Gemini CLI", name)
	}
	return event, err
}

// readResult takes what the model is sent: the error's message if there is one, and the content.
func readResult(response rawjson.Value) sayso.Result {
	members := response.Object()
	if members == nil {
		return adapter.ReadOutput(response, nil).Result(false)
	}
	result := adapter.ReadOutput(members["llmContent"], nil).Result(!members["error"].IsNull())
	if message := members["error"].Object()["message"]; message.IsString() && message.String() != result.Text() {
		result.Parts = append(result.Parts, sayso.Part{Name: "error", Text: message.Bytes()})
	}
	return result
}

func beforeCall(d sayso.Decision) rawjson.Value {
	if d.Verdict == sayso.Deny {
		return deny(d, d.Message)
	}
	answer := rawjson.Object{"hookSpecificOutput": adapter.Specific("BeforeTool", rawjson.Object{"tool_input": d.Arguments})}
	if d.Verdict == sayso.Ask {
		answer["decision"], answer["systemMessage"] = rawjson.Quote("ask"), rawjson.Quote(adapter.Question(d))
	}
	return answer.Encode()
}

func afterCall(d sayso.Decision) rawjson.Value {
	if d.Verdict != sayso.Allow {
		return deny(d, adapter.Replacement(d))
	}
	return rawjson.Object{"hookSpecificOutput": adapter.Specific("AfterTool", rawjson.Object{"additionalContext": rawjson.Optional(d.Message)})}.Encode()
}

func deny(d sayso.Decision, reason string) rawjson.Value {
	return adapter.Stopping(d, rawjson.Object{"decision": rawjson.Quote("deny"), "reason": rawjson.Quote(reason)})
}
