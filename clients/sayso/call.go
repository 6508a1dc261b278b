package sayso

import (
	"strings"
	"unicode/utf8"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// A Call is one use of a tool, in the harness's own terms. Only Tool is required, but rules about paths need Cwd,
// and session grants need SessionID.
type Call struct {
	Harness   string // such as "claude-code"
	SessionID string // the harness's id for the conversation
	ID        string // the harness's id for this call
	Subagent  string // the sub-agent that makes the call
	Tool      string // such as "Bash"; for an MCP tool, its name on its server
	Server    string // the MCP server that offers the tool
	Arguments []byte // JSON text, passed on byte for byte; empty means {}

	Cwd       string            // the absolute path of the folder that the tool runs in
	Workspace string            // the project's root; empty means Cwd
	Home      string            // the user's home folder
	Symlinks  map[string]string // paths that pass through a symbolic link, and where each leads
	Git       *saysov1.Git      // the repository that holds Cwd

	Completeness saysov1.Completeness // set it if Arguments is only a summary, or is unknown
}

// A Result is what a tool returned. A rewritten result has as many parts as the original, so its shape survives.
type Result struct {
	Parts   []Part
	IsError bool
}

// A Part is one piece of text in a result.
type Part struct {
	Name string // such as "stdout"; it comes back unchanged
	Text []byte // need not be valid UTF-8
}

// TextResult returns a result of one part.
func TextResult(text string) Result {
	return Result{Parts: []Part{{Text: []byte(text)}}}
}

// Text returns the parts' text, with a line break between one and the next.
func (r Result) Text() string {
	var text strings.Builder
	for i, part := range r.Parts {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.Write(part.Text)
	}
	return text.String()
}

func (c Call) proto() *saysov1.ToolCall {
	call := &saysov1.ToolCall{
		Harness: valid(c.Harness), SessionId: valid(c.SessionID), CallId: valid(c.ID), Subagent: valid(c.Subagent),
		Tool: valid(c.Tool), Server: valid(c.Server),
		Cwd: valid(c.Cwd), Workspace: valid(c.Workspace), Home: valid(c.Home),
		Git: c.Git, Completeness: c.Completeness,
	}
	call.Arguments, call.RawArguments = textOrRaw(c.Arguments)
	if len(c.Symlinks) > 0 {
		call.Symlinks = make(map[string]string, len(c.Symlinks))
		for path, target := range c.Symlinks {
			call.Symlinks[valid(path)] = valid(target)
		}
	}
	return call
}

func (r Result) proto() *saysov1.ToolResult {
	result := &saysov1.ToolResult{IsError: r.IsError, Parts: make([]*saysov1.Part, len(r.Parts))}
	parts := make([]saysov1.Part, len(r.Parts))
	for i, part := range r.Parts {
		parts[i].Name = valid(part.Name)
		parts[i].Text, parts[i].RawText = textOrRaw(part.Text)
		result.Parts[i] = &parts[i]
	}
	return result
}

func resultFromProto(r *saysov1.ToolResult) *Result {
	if r == nil {
		return nil
	}
	result := &Result{IsError: r.GetIsError(), Parts: make([]Part, len(r.GetParts()))}
	for i, part := range r.GetParts() {
		result.Parts[i] = Part{Name: part.GetName(), Text: bytesOf(part.GetText(), part.GetRawText())}
	}
	return result
}

// textOrRaw picks the field for data: protobuf refuses a string that is not valid UTF-8.
func textOrRaw(data []byte) (string, []byte) {
	if utf8.Valid(data) {
		return string(data), nil
	}
	return "", data
}

func bytesOf(text string, raw []byte) []byte {
	if text == "" {
		return raw
	}
	return []byte(text)
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
