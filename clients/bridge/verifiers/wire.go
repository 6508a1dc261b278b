package verifiers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const (
	before, after = "before", "after"
	// nameless is the tool of a request that names none.
	nameless = "unknown"

	maxName  = 256
	maxParts = 10_000
)

// A request is either dialect's body. The phase dialect has Phase and Message; the gate dialect has the rest.
type request struct {
	Phase   string   `json:"phase"`
	Message *message `json:"message"`
	// Replaces says what replacement the hook can deliver: any, nonempty_text or none.
	Replaces string `json:"content"`

	ToolCallID string          `json:"tool_call_id"`
	Name       *string         `json:"name"`
	Arguments  json.RawMessage `json:"arguments"`

	call    sayso.Call
	result  sayso.Result
	parts   []json.RawMessage // the result's content, if it is a list
	texts   []int             // the place in parts of each part of the result
	until   time.Time
	retried bool
}

type message struct {
	Role       string          `json:"role"`
	ToolCallID string          `json:"tool_call_id"`
	Name       *string         `json:"name,omitempty"`
	Content    json.RawMessage `json:"content"`
}

type textPart struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// An answer's action is allow, rewrite or stop in the phase dialect, whose Bash hook takes any other for allow.
type answer struct {
	Action  string   `json:"action"`
	Message *message `json:"message,omitempty"`
	Reason  string   `json:"reason,omitempty"`
}

func parse(body []byte) (*request, error) {
	req := &request{}
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), req); err != nil {
		return nil, fmt.Errorf("the body is not a tool hook's JSON: %w", err)
	}
	req.Phase, req.Replaces = strings.ToLower(req.Phase), cmp.Or(strings.ToLower(req.Replaces), "any")
	switch {
	case req.Phase == "" && req.Message == nil:
		req.Message = &message{ToolCallID: req.ToolCallID, Name: req.Name}
	case req.Phase != before && req.Phase != after:
		return nil, errors.New(`phase must be "before" or "after"`)
	case req.Message == nil || cmp.Or(req.Message.Role, "tool") != "tool":
		return nil, errors.New(`message must be a tool message: {"role": "tool", "tool_call_id": ..., "name": ..., "content": ...}`)
	}
	req.call = sayso.Call{Harness: "verifiers", ID: req.Message.ToolCallID, Tool: nameless, Completeness: saysov1.Completeness_COMPLETENESS_UNKNOWN}
	// Until arguments are known, the id stands in for them. Otherwise every call to a tool would be the same call to
	// the gate: one's yes would serve the next, and a few refusals would count against them all.
	req.call.Arguments = encode(map[string]string{"verifiers_call_id": req.call.ID})
	if name := req.Message.Name; name != nil && *name != "" {
		req.call.Tool = *name
	}
	switch {
	case req.call.ID == "" || len(req.call.ID) > maxName || len(req.call.Tool) > maxName:
		return nil, fmt.Errorf("tool_call_id is required, and it and name hold at most %d bytes", maxName)
	case !slices.Contains([]string{"any", "nonempty_text", "none"}, req.Replaces):
		return nil, errors.New(`content must be "any", "nonempty_text" or "none"`)
	case req.Phase == "":
		req.readArguments()
	case req.Phase == after:
		return req, req.readContent()
	}
	return req, nil
}

func (req *request) readArguments() {
	const partial = saysov1.Completeness_COMPLETENESS_PARTIAL
	call, raw := &req.call, req.Arguments
	var text string
	if json.Unmarshal(raw, &text) == nil && strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)) {
		raw = []byte(strings.TrimSpace(text)) // as a model's own tool call holds them
	}
	switch {
	case len(raw) == 0 || string(raw) == "null":
	case raw[0] != '{':
		call.Arguments, call.Completeness = slices.Concat([]byte(`{"input":`), raw, []byte("}")), partial
	case call.Tool != nameless:
		call.Arguments, call.Completeness = raw, saysov1.Completeness_COMPLETENESS_UNSPECIFIED
	default:
		// The ACP client names no tool. A guess may earn a deny, and never an allow.
		call.Arguments, call.Completeness = raw, partial
		var shell struct{ Command json.RawMessage }
		if json.Unmarshal(raw, &shell) == nil && shell.Command != nil {
			call.Tool = "shell"
		}
	}
}

func (req *request) readContent() error {
	errContent := errors.New("message.content must be text, or a list of text and image_url parts")
	raw := req.Message.Content
	if !bytes.HasPrefix(raw, []byte("[")) {
		var text string
		if !bytes.HasPrefix(raw, []byte(`"`)) || json.Unmarshal(raw, &text) != nil {
			return errContent
		}
		req.result = sayso.TextResult(text)
		return nil
	}
	req.parts = []json.RawMessage{}
	list := json.NewDecoder(bytes.NewReader(raw))
	for _, _ = list.Token(); list.More(); { // The token is the bracket.
		var (
			element json.RawMessage
			part    textPart
		)
		if list.Decode(&element) != nil || json.Unmarshal(element, &part) != nil {
			return errContent
		}
		switch {
		case len(req.parts) == maxParts:
			return fmt.Errorf("message.content has more than %d parts", maxParts)
		case part.Type == "text":
			req.texts, req.result.Parts = append(req.texts, len(req.parts)), append(req.result.Parts, sayso.Part{Text: []byte(part.Text)})
		case part.Type != "image_url":
			return errContent
		}
		req.parts = append(req.parts, element)
	}
	return nil
}

// canAppend reports whether the hook could deliver the result with more text at its end.
func (req *request) canAppend() bool {
	return req.Replaces == "any" || req.Replaces == "nonempty_text" && req.parts == nil
}

// answer says a decision in the request's dialect. What is allowed is not sent back, so it stays exactly as it was.
func (req *request) answer(d sayso.Decision) (answer, *failure) {
	var content any = cmp.Or(d.Message, "Not run: sayso refused this call.")
	if d.Allowed() {
		if req.Phase != after || d.Result == nil && (d.Message == "" || !req.canAppend()) {
			return answer{Action: "allow"}, nil
		}
		content = req.replacement(d)
	}
	if text, _ := content.(string); req.Replaces == "none" || req.Replaces == "nonempty_text" && text == "" {
		return answer{}, fatal(http.StatusBadRequest, "this hook (content: %s) cannot deliver the replacement that the policy asks for", req.Replaces)
	}
	a := answer{Action: "rewrite", Message: &message{Role: "tool", ToolCallID: req.call.ID, Name: req.Message.Name, Content: encode(content)}}
	if req.Phase == "" {
		a.Action = "deny"
	}
	return a, nil
}

// replacement returns the decision's result in the shape of the original, with its message at the end.
func (req *request) replacement(d sayso.Decision) any {
	result := cmp.Or(d.Result, &req.result)
	if req.parts == nil {
		if d.Message == "" {
			return result.Text()
		}
		return result.Text() + "\n\n" + d.Message
	}
	for i, at := range req.texts {
		if text := result.Parts[i].Text; !bytes.Equal(text, req.result.Parts[i].Text) {
			req.parts[at] = encode(textPart{Type: "text", Text: string(text)})
		}
	}
	if d.Message == "" {
		return req.parts
	}
	return append(req.parts, encode(textPart{Type: "text", Text: d.Message}))
}

func encode(content any) json.RawMessage {
	text, _ := json.Marshal(content) // Text, and parts that were read as JSON, always encode.
	return text
}
