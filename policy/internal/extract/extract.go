// Package extract breaks a call into actions, and applies a rule's rewrite of an action to the call.
package extract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/rawjson"
	"github.com/sayso-gate/sayso/policy/internal/shell"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// Actions returns what call does: at least one action, in the order of the call's text.
// It fails if the arguments are not JSON, repeat a key, or pass a limit.
func Actions(t *table.Table, call *action.Call) ([]action.Action, error) {
	return observe(t, call, nil)
}

func observe(t *table.Table, call *action.Call, observer func([]string)) ([]action.Action, error) {
	server, name := toolName(call)
	x := extraction{table: t, call: call, tool: lookup(t, server, name), places: action.PlacesOf(call), observer: observer}
	if !call.ArgumentsUnknown {
		var err error
		if _, x.members, err = parse(call); err != nil && !call.ArgumentsPartial {
			return nil, err
		}
	}

	x.actions = make([]action.Action, 0, 4)
	if x.tool == nil || x.tool.Class != "" || server != "" || !slices.ContainsFunc(x.tool.Arguments, hasEffect) {
		use := &action.ToolUse{Name: name, Server: server}
		if x.tool != nil {
			use.Class = x.tool.Class
		}
		x.actions = append(x.actions, action.Action{Kind: action.Tool, Source: call.Tool, Tool: use})
	}
	if x.tool != nil {
		if err := x.effects(); err != nil {
			return nil, err
		}
	}
	if len(x.actions) == 0 {
		x.actions = append(x.actions, action.Action{Kind: action.Tool, Source: call.Tool, Tool: &action.ToolUse{Name: name}})
	}
	if len(x.actions) > shell.MaxActions {
		return nil, fmt.Errorf("%w: it does more than %d things; split it into smaller calls", shell.ErrLimit, shell.MaxActions)
	}
	if call.ArgumentsUnknown || call.ArgumentsPartial {
		for i := range x.actions {
			x.actions[i].Unknown = append(slices.Clip(x.actions[i].Unknown), "arguments")
		}
	}
	return x.actions, nil
}

// Identity returns call's arguments as canonical JSON (sorted keys, no spaces) without the cosmetic ones.
func Identity(t *table.Table, call *action.Call) ([]byte, error) {
	root, _, err := parse(call)
	if err != nil {
		if call.ArgumentsPartial || call.ArgumentsUnknown {
			return call.Arguments, nil
		}
		return nil, err
	}
	server, name := toolName(call)
	tool := lookup(t, server, name)
	return root.AppendCanonical(make([]byte, 0, len(root.Text)), func(key string) bool {
		return tool != nil && slices.ContainsFunc(tool.Arguments, func(a table.Argument) bool {
			return a.Role.Words == table.Cosmetic && slices.ContainsFunc(a.Paths, func(p []string) bool { return len(p) == 1 && p[0] == key })
		})
	}), nil
}

func parse(call *action.Call) (rawjson.Value, []rawjson.Member, error) {
	text := string(call.Arguments)
	if strings.TrimSpace(text) == "" {
		text = "{}"
	}
	root, members, err := rawjson.Parse(text, make([]rawjson.Member, 0, 4))
	if err != nil {
		return root, nil, fmt.Errorf("the arguments cannot be read as JSON: %w", err)
	}
	return root, members, nil
}

// toolName parts the names under which harnesses show an MCP tool: mcp__S__T, mcp_S_T and S_T.
func toolName(call *action.Call) (server, name string) {
	server, name = call.Server, call.Tool
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		if tool, ok := strings.CutPrefix(rest, server+"__"); ok && server != "" {
			return server, tool
		}
		if prefix, tool, ok := strings.Cut(rest, "__"); ok && prefix != "" {
			if server == "" {
				server = prefix
			}
			return server, tool
		}
	}
	if server == "" {
		return "", name
	}
	if tool, ok := strings.CutPrefix(name, "mcp_"+server+"_"); ok {
		return server, tool
	}
	return server, name
}

// lookup finds a tool's entry. Some harnesses join server and tool with an underscore.
func lookup(t *table.Table, server, name string) *table.Tool {
	if tool := t.Tool(server, name); tool != nil {
		return tool
	}
	if server != "" {
		if rest, ok := strings.CutPrefix(name, server+"_"); ok {
			return t.Tool(server, rest)
		}
	}
	return nil
}
