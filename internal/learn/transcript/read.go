package transcript

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/policy"
)

const maxLine = 32 << 20

var (
	homeFolder      = regexp.MustCompile(`^/(home|Users)/[^/]+`)
	notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)
)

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

// A call is one use of a tool.
type call struct {
	policy.Call
	id   string
	time time.Time
}

// reader follows one transcript.
type reader struct {
	// path is the transcript's own, and place is where its session stands.
	path   string
	place  policy.Call
	now    time.Time
	visit  func(call)
	counts *Summary
	known  bool
	// direct holds the ids of the calls that Codex's model made itself, and not from a script.
	direct map[string]bool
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
		r.known = r.known || l.Cwd != "" // Gemini CLI has lines of the type "user" too.
	case "assistant":
		return r.message("claude-code", l.Message)
	case "message":
		return r.message("pi", l.Message)
	case "session_meta", "turn_context", "response_item":
		r.known = true
		return r.codex(l.Payload)
	case "event_msg":
		return r.codexEvent(l.Payload)
	}
	return nil
}

func (r *reader) moveTo(cwd, branch string) {
	r.place.Cwd, r.place.Git.Branch = cmp.Or(cwd, r.place.Cwd), cmp.Or(branch, r.place.Git.Branch)
	if r.place.Workspace == "" && cwd != "" {
		r.place.Workspace = r.project(cwd)
	}
}

// project returns the workspace of a transcript that starts in cwd. A sub-agent of Claude Code starts wherever its parent
// had got to, but is filed in a folder that is named after the project.
func (r *reader) project(cwd string) string {
	folders := strings.Split(filepath.ToSlash(r.path), "/")
	for dir := cwd; dir != path.Dir(dir); dir = path.Dir(dir) {
		if slices.Contains(folders, notAlphanumeric.ReplaceAllString(dir, "-")) {
			return dir
		}
	}
	return cwd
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

func (r *reader) emit(harness, id, name string, arguments []byte) {
	c := call{Call: r.place, id: id, time: r.now}
	c.Harness, c.Tool, c.Arguments = harness, name, arguments
	if len(arguments) == 0 || string(arguments) == "null" {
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
