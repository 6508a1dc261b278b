package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// line is a call as plain data: a line for `sayso eval --jsonl`, or a case.
type line struct {
	Command   json.RawMessage   `json:"command"`
	Tool      string            `json:"tool"`
	Server    string            `json:"server"`
	Arguments json.RawMessage   `json:"arguments"`
	Partial   bool              `json:"partial"`
	Harness   string            `json:"harness"`
	Cwd       string            `json:"cwd"`
	Workspace string            `json:"workspace"`
	Home      string            `json:"home"`
	Symlinks  map[string]string `json:"symlinks"`
	Git       Git               `json:"git"`
	Caller    Caller            `json:"caller"`
	Session   json.RawMessage   `json:"session"`
	Gate      Gate              `json:"gate"`
	Now       json.RawMessage   `json:"now"`
	Preset    string            `json:"preset"`
	Result    json.RawMessage   `json:"result"`
	IsError   bool              `json:"is_error"`
}

var homeFolder = regexp.MustCompile(`^(/home/[^/]+|/Users/[^/]+|/root\b)`)

// ParseInput reads a call from a JSON object, as `sayso eval --jsonl` does: {"command": "...", "cwd": "..."}
// or {"tool": "Read", "arguments": {...}}. docs/rules.md lists the keys; others are ignored. Without "home",
// a cwd below /home or /Users gives it. What else is missing stays zero.
func ParseInput(text []byte) (Input, error) {
	var l line
	if err := decode(text, &l); err != nil {
		return Input{}, err
	}
	return l.input()
}

// decode words the decoder's errors for someone who has never seen the Go types.
func decode(text []byte, into any) error {
	err := json.Unmarshal(text, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("expected a JSON object, not %s", mismatch.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	return err
}

func given(value json.RawMessage) bool { return len(value) > 0 && !bytes.Equal(value, []byte("null")) }

func (l *line) input() (in Input, err error) {
	in = Input{Caller: l.Caller, Gate: l.Gate, Call: Call{
		Harness: l.Harness, Tool: l.Tool, Server: l.Server, Partial: l.Partial,
		Cwd: l.Cwd, Workspace: l.Workspace, Home: cmp.Or(l.Home, homeFolder.FindString(l.Cwd)),
		Symlinks: l.Symlinks, Git: l.Git,
	}}
	switch {
	case given(l.Command) && given(l.Arguments):
		return in, errors.New(`give "command" or "arguments", not both`)
	case given(l.Command) && l.Command[0] != '"':
		return in, errors.New(`"command" must be a string`)
	case given(l.Command):
		in.Call.Tool, in.Call.Arguments = cmp.Or(l.Tool, "Bash"), slices.Concat([]byte(`{"command":`), l.Command, []byte("}"))
	case l.Tool == "":
		return in, errors.New(`give "command", or "tool" with "arguments"`)
	case given(l.Arguments):
		in.Call.Arguments = l.Arguments
	}
	if given(l.Session) && json.Unmarshal(l.Session, &in.Session.ID) != nil {
		if err := decode(l.Session, &in.Session); err != nil {
			return in, fmt.Errorf(`in "session": %w`, err)
		}
	}
	if l.Preset != "" {
		if in.Preset, err = ParsePreset(l.Preset); err != nil {
			return in, err
		}
	}
	if given(l.Result) {
		in.Result = &Result{Parts: textsOf(l.Result), IsError: l.IsError}
	}
	if given(l.Now) {
		in.Now, err = timeOf(l.Now)
	}
	return in, err
}

// textsOf reads a text or a list of texts. Any other value is one text: its JSON.
func textsOf(value json.RawMessage) []string {
	var one string
	if json.Unmarshal(value, &one) == nil {
		return []string{one}
	}
	var many []string
	if json.Unmarshal(value, &many) == nil {
		return many
	}
	return []string{string(value)}
}

func timeOf(value json.RawMessage) (time.Time, error) {
	var nanoseconds int64
	if json.Unmarshal(value, &nanoseconds) == nil {
		return time.Unix(0, nanoseconds), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(`"`+layout+`"`, string(value)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New(`"now" must be a time such as "2026-01-30T12:00:00Z", or nanoseconds since 1970`)
}
