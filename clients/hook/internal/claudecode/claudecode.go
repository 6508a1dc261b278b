// Package claudecode translates Claude Code's hooks: PreToolUse, PermissionRequest, PostToolUse and PostToolUseFailure.
package claudecode

import (
	"fmt"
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
	call.Server, call.Tool = adapter.SplitMCP(call.Tool, payload["mcp_server"].Object()["name"].String())
	mode := payload["permission_mode"].String()
	prompt := s.Prompt && interactive(s.Getenv("CLAUDE_CODE_ENTRYPOINT"), mode)
	h := hook{call: call, settings: s, mode: mode}
	event := adapter.Event{
		Call: call, Project: s.Getenv("CLAUDE_PROJECT_DIR"),
		Seam: sayso.Seam{ShowReason: true, AddContext: true, Prompt: prompt},
	}

	switch name := payload["hook_event_name"].String(); strings.ToLower(name) {
	case "pretooluse":
		event.Kind, event.Reply = adapter.Call, h.beforeCall
		event.Seam.RewriteCall, event.Seam.SharePrompt, event.PromptMayFollow = true, prompt, !s.Prompt
	case "permissionrequest":
		event.Kind, event.Reply = adapter.Permission, h.atPrompt
		if s.Prompt {
			event.Kind = adapter.Prompting
		}
		event.Seam = sayso.Seam{RewriteCall: true, ShowReason: true}
	case "posttooluse":
		h.output = readOutput(call, payload["tool_response"])
		event.Kind, event.Reply, event.Result = adapter.Result, h.afterCall, h.output.Result(false)
		event.Seam.ReplaceResult = true
	case "posttoolusefailure":
		event.Kind, event.Reply = adapter.Result, afterFailure
		event.Result = sayso.Result{Parts: []sayso.Part{{Name: "error", Text: payload["error"].Bytes()}}, IsError: true}
	case "sessionstart", "sessionend", "userpromptsubmit", "notification", "stop", "subagentstart", "subagentstop", "precompact":
		return adapter.Event{}, nil
	default:
		return adapter.Event{}, fmt.Errorf("its hook_event_name is %.40q, which is no tool event of Claude Code", name)
	}
	return event, err
}

// interactive reports whether a person sits at this run. `claude -p` and the SDKs have entry points of their own.
func interactive(entrypoint, mode string) bool {
	return (entrypoint == "cli" || entrypoint == "claude-vscode" || entrypoint == "claude-desktop") && mode != "dontAsk"
}

type hook struct {
	call     sayso.Call
	output   adapter.Output
	settings adapter.Settings
	mode     string
}

func (h hook) beforeCall(d sayso.Decision) rawjson.Value {
	fields := rawjson.Object{}
	switch {
	case d.Verdict == sayso.Deny:
		fields["permissionDecision"], fields["permissionDecisionReason"] = rawjson.Quote("deny"), rawjson.Quote(d.Message)
	case d.Verdict == sayso.Ask:
		fields["permissionDecision"], fields["permissionDecisionReason"] = rawjson.Quote("ask"), rawjson.Quote(adapter.Question(d))
	case h.replacesPrompt(d):
		fields["permissionDecision"] = rawjson.Quote("allow")
	}
	if d.Verdict != sayso.Deny {
		fields["updatedInput"], fields["additionalContext"] = d.Arguments, rawjson.Optional(d.Message)
	}
	return adapter.Stopping(d, rawjson.Object{"hookSpecificOutput": adapter.Specific("PreToolUse", fields)})
}

func (h hook) atPrompt(d sayso.Decision) rawjson.Value {
	var decision rawjson.Object
	switch {
	case !d.Allowed():
		decision = rawjson.Object{"behavior": rawjson.Quote("deny"), "message": rawjson.Quote(d.Message)}
		if d.Detail.GetStop() {
			decision["interrupt"] = rawjson.Value("true")
		}
	case adapter.ByPerson(d) || h.replacesPrompt(d):
		decision = rawjson.Object{"behavior": rawjson.Quote("allow"), "updatedInput": d.Arguments}
	}
	return rawjson.Object{"hookSpecificOutput": adapter.Specific("PermissionRequest", rawjson.Object{"decision": decision.Encode()})}.Encode()
}

// replacesPrompt reports whether an allow may stand in for Claude Code's own prompt. It may not where that prompt
// asks something that the rules did not judge, nor when sayso only observes.
func (h hook) replacesPrompt(d sayso.Decision) bool {
	switch {
	case h.settings.KeepPrompts, !d.Detail.GetEnforced(), h.mode == "plan":
		return false
	case h.call.Server == "" && (h.call.Tool == "AskUserQuestion" || h.call.Tool == "EnterPlanMode" || h.call.Tool == "ExitPlanMode"):
		return false
	case h.call.Tool == "Bash" && rawjson.Value(h.call.Arguments).Object()["dangerouslyDisableSandbox"].IsTrue():
		return adapter.ByPerson(d)
	default:
		return true
	}
}
