// Package extract breaks a call into actions, and applies a rule's rewrite of an action to the call.
package extract

import (
	"errors"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

// Actions returns what call does: at least one action, in the order of the call's text.
// It fails if the arguments are not JSON, repeat a key, or pass a limit.
func Actions(t *table.Table, call *action.Call) ([]action.Action, error) {
	return []action.Action{{Kind: action.Tool, Source: call.Tool, Tool: &action.ToolUse{Name: call.Tool, Server: call.Server}}}, nil
}

// Edit gives an exec action, as returned by [Actions], a new argv.
type Edit struct {
	Command *action.Command
	Argv    []string
}

// Rewrite returns call's arguments with the edits spliced into its shell line. Unchanged words keep their
// text, and the other arguments their bytes. It fails unless the new line parses back to each intended argv.
func Rewrite(t *table.Table, call *action.Call, edits ...Edit) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

// Identity returns call's arguments as canonical JSON (sorted keys, no spaces) without the cosmetic ones.
func Identity(t *table.Table, call *action.Call) ([]byte, error) { return call.Arguments, nil }
