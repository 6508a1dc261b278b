// Package codex translates Codex's hooks: PreToolUse, PermissionRequest and PostToolUse.
//
// Codex is strict about answers, and takes one that it does not like for a failed hook: a bare allow, an ask,
// or a key that it does not know. So each answer here has only the members that it needs.
package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// Adapter returns the adapter.
func Adapter() adapter.Adapter { return adapter.Adapter{Timeout: 10 * time.Minute, Read: read} }

func read(payload rawjson.Object, s adapter.Settings) (adapter.Event, error) {
	call, err := adapter.ReadCall(payload)
	call.Server, call.Tool = adapter.SplitMCP(call.Tool, "")
	event := adapter.Event{Call: call, Project: sessionFolder(payload), Seam: sayso.Seam{ShowReason: true, AddContext: true}}

	switch name := payload["hook_event_name"].String(); strings.ToLower(name) {
	case "pretooluse":
		event.Kind, event.Reply = adapter.Call, beforeCall
		event.Seam.RewriteCall, event.PromptMayFollow = true, true
	case "permissionrequest":
		event.Kind, event.Seam = adapter.Permission, sayso.Seam{ShowReason: true}
		event.Reply = func(d sayso.Decision) rawjson.Value { return atPrompt(d, s) }
	case "posttooluse":
		event.Kind, event.Reply, event.Seam.ReplaceResult = adapter.Result, afterCall, true
		event.Result = readResult(payload["tool_response"])
	case "sessionstart", "sessionend", "userpromptsubmit", "stop", "subagentstart", "subagentstop", "precompact", "postcompact":
		return adapter.Event{}, nil
	default:
		return adapter.Event{}, fmt.Errorf("its hook_event_name is %.40q, which is no tool event of Codex", name)
	}
	return event, err
}

// sessionFolder returns the folder that Codex starts its hooks in. The payload's cwd will not do for the workspace:
// it is the command's workdir, which the model chooses.
//
// Codex names a transcript that exists, or null if it keeps none. Any other payload was written by hand, and the
// folder that it is piped in from means nothing.
func sessionFolder(payload rawjson.Object) string {
	if transcript := payload["transcript_path"]; string(transcript) != "null" {
		if _, err := os.Stat(transcript.String()); errors.Is(err, fs.ErrNotExist) {
			return ""
		}
	}
	folder, _ := os.Getwd() // Empty means unknown.
	return folder
}

// readResult takes an MCP tool's structured content as Codex shows it: as JSON text, with its keys and numbers.
func readResult(response rawjson.Value) sayso.Result {
	members := response.Object()
	structured := members["structuredContent"]
	if structured.IsNull() {
		return adapter.ReadOutput(response, nil).Result(members["isError"].IsTrue())
	}
	result := adapter.ReadOutput(members["content"], nil).Result(members["isError"].IsTrue())
	result.Parts = append(result.Parts, sayso.Part{Name: "structuredContent", Text: structured})
	return result
}

func beforeCall(d sayso.Decision) rawjson.Value {
	fields := rawjson.Object{"additionalContext": rawjson.Optional(d.Message)}
	switch {
	case d.Verdict == sayso.Rewrite:
		fields["permissionDecision"], fields["updatedInput"] = rawjson.Quote("allow"), d.Arguments
	case !d.Allowed():
		fields = rawjson.Object{"permissionDecision": rawjson.Quote("deny"), "permissionDecisionReason": rawjson.Quote(d.Message)}
	}
	return specific("PreToolUse", fields)
}

// atPrompt answers Codex's question whether a call may leave its sandbox. A rule's allow did not judge that,
// so only a person's yes answers it.
func atPrompt(d sayso.Decision, s adapter.Settings) rawjson.Value {
	var decision rawjson.Object
	switch {
	case d.Verdict != sayso.Allow:
		decision = rawjson.Object{"behavior": rawjson.Quote("deny"), "message": rawjson.Quote(d.Message)}
	case adapter.ByPerson(d) && !s.KeepPrompts:
		decision = rawjson.Object{"behavior": rawjson.Quote("allow")}
	}
	return specific("PermissionRequest", rawjson.Object{"decision": decision.Encode()})
}

// afterCall replaces a result with the reason of a block, which is the only way that also works in code mode.
func afterCall(d sayso.Decision) rawjson.Value {
	if d.Verdict == sayso.Allow {
		return specific("PostToolUse", rawjson.Object{"additionalContext": rawjson.Optional(d.Message)})
	}
	return rawjson.Object{"decision": rawjson.Quote("block"), "reason": rawjson.Quote(adapter.Replacement(d))}.Encode()
}

func specific(event string, fields rawjson.Object) rawjson.Value {
	return rawjson.Object{"hookSpecificOutput": adapter.Specific(event, fields)}.Encode()
}
