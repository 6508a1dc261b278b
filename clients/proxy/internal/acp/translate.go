package acp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/facts"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// titleIsCommand is the agent that sends no input, but makes the whole command a shell call's title.
const titleIsCommand = "gemini-cli"

// translate turns a tool call into the terms of the gate's table of tools. The protocol gives a call a kind, not
// a name, and leaves its input to the agent. What is known only from a title can earn a deny, but no allow.
func translate(s *session, agent string, fields rawjson.Object) sayso.Call {
	call := sayso.Call{Harness: "acp", SessionID: s.id, ID: fields["toolCallId"].String(), Cwd: s.cwd}
	meta, title := fields["_meta"].Object(), fields["title"]
	mcp := meta["gemini-cli"].Object()["mcp"].Object()
	name := cmp.Or(meta["claudeCode"].Object()["toolName"].String(), fields["name"].String())
	input, kind := fields["rawInput"].Object(), fields["kind"].String()
	paths := pathsOf(fields, input, s.cwd)
	arguments, whole := input, len(input) > 0

	switch {
	case mcp != nil:
		call.Server, call.Tool = mcp["server_name"].String(), mcp["tool_name"].String()
	case name != "" && whole:
		call.Tool = name
	case kind == "execute" && (input["command"] != nil || input["cmd"] != nil):
		call.Tool = "shell"
	case kind == "execute" && !whole && title.IsString():
		call.Tool, arguments, whole = "shell", rawjson.Object{"command": title}, agent == titleIsCommand
	case kind == "edit" && input["patchText"] != nil:
		call.Tool, arguments = "apply_patch", rawjson.Object{"patchText": input["patchText"]}
	case kind == "edit" && paths != nil:
		call.Tool, arguments, whole = "write_file", rawjson.Object{"file_path": paths, "content": newText(fields, input)}, true
	case kind == "read" && paths != nil:
		call.Tool, arguments, whole = "read_file", rawjson.Object{"file_path": paths}, true
	case kind == "delete" && paths != nil:
		call.Tool, arguments, whole = "delete_file", rawjson.Object{"file_path": paths}, true
	case kind == "move" && paths != nil: // Which path is the source is not said, so each is taken for both.
		call.Server, call.Tool, whole = "fs", "move_file", true
		arguments = rawjson.Object{"source": paths, "destination": paths}
	case kind == "search" && input["pattern"] != nil:
		call.Tool = "grep_search"
	case kind == "fetch" && input["url"] != nil:
		call.Tool = "web_fetch"
	case kind == "fetch" && !whole:
		call.Tool, arguments = "web_fetch", rawjson.Object{"prompt": title}
	default:
		// A title is free text, so it must not pass for the name of a tool that the rules know.
		call.Tool, arguments = "acp_"+cmp.Or(kind, "other"), rawjson.Object{"title": title, "input": fields["rawInput"], "paths": paths}
	}
	if len(arguments) == 0 {
		arguments = rawjson.Object{"title": title}
	}
	if call.Arguments = arguments.Encode(); !whole {
		call.Completeness = saysov1.Completeness_COMPLETENESS_PARTIAL
	}
	facts.Add(&call, s.cwd)
	return call
}

// pathsOf returns every path that a call names anywhere: one string, an array, or nil.
func pathsOf(fields, input rawjson.Object, cwd string) rawjson.Value {
	var paths []string
	add := func(value rawjson.Value) {
		path := value.String()
		if path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
			path = cwd + string(filepath.Separator) + path
		}
		if path != "" {
			paths = append(paths, path)
		}
	}
	for _, list := range []string{"locations", "content"} {
		for _, item := range fields[list].Children() {
			add(item.Object()["path"])
		}
	}
	for _, key := range []string{"path", "file_path", "filePath", "filepath", "absolute_path", "source", "destination"} {
		add(input[key])
	}
	slices.Sort(paths)
	var quoted []rawjson.Value
	for _, path := range slices.Compact(paths) {
		quoted = append(quoted, rawjson.Quote(path))
	}
	switch len(quoted) {
	case 0:
		return nil
	case 1:
		return quoted[0]
	default:
		return rawjson.Array(quoted...)
	}
}

// newText returns what an edit writes, or nil if the agent does not say.
func newText(fields, input rawjson.Object) rawjson.Value {
	for _, key := range []string{"content", "new_string", "newString", "newText"} {
		if input[key].IsString() {
			return input[key]
		}
	}
	var texts []string
	for _, block := range fields["content"].Children() {
		if text := block.Object()["newText"]; text.IsString() {
			texts = append(texts, text.String())
		}
	}
	if texts == nil {
		return nil
	}
	return rawjson.Quote(strings.Join(texts, "\n"))
}
