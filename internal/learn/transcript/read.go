package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

const maxLine = 32 << 20

var homeFolder = regexp.MustCompile(`^/(home|Users)/[^/]+`)

// line has the fields of all three formats, which do not clash.
type line struct {
	Type      string
	Timestamp any
	// Claude Code has these on every line, and Pi a cwd in its header.
	Cwd, GitBranch string
	Message        json.RawMessage
	// Codex wraps everything.
	Payload json.RawMessage
}

// block is a part of an assistant's message: a tool_use of Claude Code, or a toolCall of Pi.
type block struct {
	Type, ID, Name   string
	Input, Arguments json.RawMessage
}

// payload is what Codex records of a session, a turn or a call.
type payload struct {
	Type, Cwd, Name, Namespace string
	CallID                     string `json:"call_id"`
	Git                        struct{ Branch string }
	// Arguments is JSON text in a string, and Input is free text.
	Arguments, Input, Action json.RawMessage
}

// A call is one use of a tool.
type call struct {
	policy.Call
	id   string
	time time.Time
}

// reader follows one transcript.
type reader struct {
	// place is where the session stands. Its workspace is the first folder that it named.
	place  policy.Call
	now    time.Time
	visit  func(call)
	counts *Summary
	known  bool
}

// read visits the calls of a transcript, and reports whether it was one.
func (r *reader) read(file io.Reader) (known bool, err error) {
	damaged := 0
	for lines := jsonline.NewReader(file, maxLine); ; {
		text, err := lines.Next()
		_, tooLong := errors.AsType[*jsonline.TooLongError](err)
		switch {
		case errors.Is(err, io.EOF):
			if r.known {
				r.counts.Damaged += damaged
			}
			return r.known, nil
		case err != nil && !tooLong:
			return r.known, err
		case tooLong || r.line(text) != nil:
			damaged++
		}
	}
}

func (r *reader) line(text []byte) error {
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return err
	}
	if stamp, ok := l.Timestamp.(string); ok {
		if at, err := time.Parse(time.RFC3339, stamp); err == nil {
			r.now = at
		}
	}
	r.moveTo(l.Cwd, l.GitBranch)
	switch l.Type {
	case "session", "user":
		r.known = true
	case "assistant":
		return r.message("claude-code", l.Message)
	case "message":
		return r.message("pi", l.Message)
	case "session_meta", "turn_context", "response_item":
		r.known = true
		return r.codex(l.Payload)
	}
	return nil
}

func (r *reader) moveTo(cwd, branch string) {
	r.place.Cwd, r.place.Git.Branch = cmp.Or(cwd, r.place.Cwd), cmp.Or(branch, r.place.Git.Branch)
	r.place.Workspace = cmp.Or(r.place.Workspace, cwd)
}

func (r *reader) message(harness string, text json.RawMessage) error {
	var message struct{ Content json.RawMessage }
	if err := json.Unmarshal(text, &message); err != nil {
		return err
	}
	if r.known = true; len(message.Content) == 0 || message.Content[0] != '[' {
		return nil
	}
	var blocks []block
	if err := json.Unmarshal(message.Content, &blocks); err != nil {
		return err
	}
	for _, b := range blocks {
		switch b.Type {
		case "tool_use":
			r.emit(harness, b.ID, b.Name, b.Input)
		case "toolCall":
			r.emit(harness, b.ID, b.Name, b.Arguments)
		}
	}
	return nil
}

func (r *reader) codex(text json.RawMessage) error {
	var p payload
	if err := json.Unmarshal(text, &p); err != nil {
		return err
	}
	r.moveTo(p.Cwd, p.Git.Branch)
	name := p.Name
	if strings.HasPrefix(p.Namespace, "mcp__") {
		name = strings.TrimSuffix(p.Namespace, "__") + "__" + name
	}
	switch {
	case p.Type == "function_call":
		var arguments string
		if err := json.Unmarshal(p.Arguments, &arguments); err != nil {
			return err
		}
		r.emit("codex", p.CallID, name, []byte(arguments))
	case p.Type == "local_shell_call":
		r.emit("codex", p.CallID, "local_shell", p.Action)
	case p.Type == "custom_tool_call" && name == "exec":
		r.counts.Scripts++
	case p.Type == "custom_tool_call":
		arguments, err := json.Marshal(map[string]json.RawMessage{"input": p.Input})
		if err != nil {
			return err
		}
		r.emit("codex", p.CallID, name, arguments)
	}
	return nil
}

func (r *reader) emit(harness, id, name string, arguments []byte) {
	c := call{Call: r.place, id: id, time: r.now}
	c.Harness, c.Tool, c.Arguments = harness, name, arguments
	if len(arguments) == 0 {
		c.Arguments = []byte("{}")
	}
	c.Home = cmp.Or(homeFolder.FindString(c.Workspace), c.Home)
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		if server, tool, ok := strings.Cut(rest, "__"); ok {
			c.Server, c.Tool = server, tool
		}
	}
	r.visit(c)
}
