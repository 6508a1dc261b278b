package transcript

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// payload is what Codex records of a session, a turn or a call.
type payload struct {
	Type, Cwd, Name, Namespace string
	CallID                     string `json:"call_id"`
	Git                        struct{ Branch string }
	// Arguments is JSON text in a string, and Input is free text.
	Arguments, Input, Action json.RawMessage
}

// item is what Codex records of a call that has run. Nothing else shows the calls of a code-mode script.
type item struct {
	Type, ID string
	// A CommandExecution has the shell's argv, and its folder as a URL.
	Command []string
	Cwd     string
	// A FileChange has its files by path.
	Changes map[string]struct{ Type string }
	// An McpToolCall has the rest.
	Server, Tool string
	Arguments    json.RawMessage
}

func (r *reader) codex(text json.RawMessage) error {
	var p payload
	if err := json.Unmarshal(text, &p); err != nil {
		return err
	}
	r.moveTo(p.Cwd, p.Git.Branch)
	r.direct[p.CallID] = true
	name := p.Name
	if strings.HasPrefix(p.Namespace, "mcp__") {
		name = strings.TrimSuffix(p.Namespace, "__") + "__" + name
	}
	switch {
	case name == "write_stdin": // It fires no hook, so sayso would never have seen it.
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
		return r.emitCodex(p.CallID, name, map[string]any{"input": p.Input})
	}
	return nil
}

// codexEvent visits a call that a script made.
func (r *reader) codexEvent(text json.RawMessage) error {
	var event struct {
		Type string
		Item item
	}
	// Events of other kinds use the same names for other things.
	if json.Unmarshal(text, &event) != nil || event.Type != "item_completed" || r.direct[event.Item.ID] {
		return nil //nolint:nilerr // Such an event is no call, and no damage.
	}
	switch it := event.Item; it.Type {
	case "CommandExecution":
		arguments := map[string]any{"cmd": it.Command}
		if len(it.Command) == 3 && (it.Command[1] == "-c" || it.Command[1] == "-lc") {
			arguments["cmd"] = it.Command[2]
		}
		if folder, err := url.Parse(it.Cwd); err == nil && folder.Path != "" {
			arguments["workdir"] = folder.Path
		}
		return r.emitCodex(it.ID, "exec_command", arguments)
	case "FileChange":
		lines := []string{"*** Begin Patch"}
		for _, path := range slices.Sorted(maps.Keys(it.Changes)) {
			verb := "Update"
			if it.Changes[path].Type == "delete" {
				verb = "Delete"
			}
			lines = append(lines, "*** "+verb+" File: "+path)
		}
		return r.emitCodex(it.ID, "apply_patch", map[string]any{"input": strings.Join(append(lines, "*** End Patch"), "\n")})
	case "McpToolCall":
		r.emit("codex", it.ID, "mcp__"+it.Server+"__"+it.Tool, it.Arguments)
	}
	return nil
}

func (r *reader) emitCodex(id, tool string, arguments map[string]any) error {
	text, err := json.Marshal(arguments)
	if err == nil {
		r.emit("codex", id, tool, text)
	}
	return err
}
