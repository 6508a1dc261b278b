// Package adapter is what the hook and the package of each harness share: an event in sayso's words, and the
// pieces that several harnesses' payloads have in common.
package adapter

import (
	"errors"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// An Adapter translates between one harness and sayso. It decides nothing.
type Adapter struct {
	// Timeout is how long the harness waits for a hook when its settings do not say. Zero means for ever.
	Timeout time.Duration
	// Read translates a payload. With an error it still returns the event's Kind and Reply, if it got that far.
	Read func(payload rawjson.Object, s Settings) (Event, error)
}

// Settings holds what the user chose at set-up.
type Settings struct {
	Prompt      bool // an interactive run may put questions in the harness's own prompt
	KeepPrompts bool // an allow leaves the harness's own prompt in place
	Getenv      func(string) string
}

// A Kind says what an event asks of the gate.
type Kind int

// The kinds of event.
const (
	Other      Kind = iota // nothing: the event is about no tool
	Call                   // may the call run?
	Permission             // the harness is about to prompt for a call: may sayso answer for the person?
	Prompting              // the harness prompts because sayso asked it to: wait for an answer from the inbox
	Declined               // the person said no to that prompt
	Result                 // may the model see the result?
)

// An Event is one payload.
type Event struct {
	Kind    Kind
	Call    sayso.Call
	Result  sayso.Result
	Seam    sayso.Seam
	Project string // the folder that the harness was started in, if it says
	// PromptMayFollow says that the harness may ask about this call again, in a Permission event.
	PromptMayFollow bool
	// Reply returns the harness's words for a decision. Nil prints nothing.
	Reply func(sayso.Decision) rawjson.Value
}

// ReadCall reads the members that Claude Code defined and the other harnesses took over.
func ReadCall(payload rawjson.Object) (sayso.Call, error) {
	call := sayso.Call{
		SessionID: payload["session_id"].String(),
		ID:        payload["tool_use_id"].String(),
		Subagent:  payload["agent_type"].String(),
		Tool:      payload["tool_name"].String(),
		Arguments: payload["tool_input"],
		Cwd:       payload["cwd"].String(),
	}
	if call.Tool == "" {
		return call, errors.New("it has no tool_name")
	}
	if !payload["tool_input"].IsObject() {
		return call, errors.New("its tool_input is not an object")
	}
	return call, nil
}

// SplitMCP splits a name of the form mcp__SERVER__TOOL. A server's own name may hold "__", so known, the name that
// the harness gives for it, is preferred.
func SplitMCP(name, known string) (server, tool string) {
	rest, ok := strings.CutPrefix(name, "mcp__")
	if !ok {
		return "", name
	}
	if tool, ok := strings.CutPrefix(rest, known+"__"); ok && known != "" {
		return known, tool
	}
	if server, tool, ok := strings.Cut(rest, "__"); ok && tool != "" {
		return server, tool
	}
	return "", name
}

// ByPerson reports whether a person's answer, given now or as a grant, settled the decision.
func ByPerson(d sayso.Decision) bool {
	by := d.Detail.GetDecidedBy()
	return by == saysov1.DecidedBy_DECIDED_BY_PERSON || by == saysov1.DecidedBy_DECIDED_BY_GRANT
}

// Question returns the text for the person who is asked in the harness's own prompt.
func Question(d sayso.Decision) string {
	var lines []string
	for _, reason := range d.Detail.GetReasons() {
		if reason.GetSet() == "ask" || reason.GetSet() == "rewrite" {
			lines = append(lines, reason.GetText()+" (rule "+reason.GetRule()+")")
		}
	}
	if len(lines) == 0 {
		return "sayso leaves this call to you."
	}
	return "sayso: " + strings.Join(lines, "\n")
}

// Specific wraps fields in the envelope that Claude Code, Codex and Gemini CLI expect. It is nil without fields.
func Specific(event string, fields rawjson.Object) rawjson.Value {
	for _, field := range fields {
		if field != nil {
			fields["hookEventName"] = rawjson.Quote(event)
			return fields.Encode()
		}
	}
	return nil
}

// Stopping adds the members that end the whole run to an answer, if the decision asks for that.
func Stopping(d sayso.Decision, answer rawjson.Object) rawjson.Value {
	if d.Detail.GetStop() && !d.Allowed() {
		answer["continue"], answer["stopReason"] = rawjson.Value("false"), rawjson.Quote(d.Message)
	}
	return answer.Encode()
}
