package extract_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/table"
)

const workspace = "/home/dev/shop"

var loadShipped = sync.OnceValues(func() (*table.Table, error) {
	names, err := filepath.Glob("../../../rego/tables/*.yaml")
	if err != nil {
		return nil, err
	}
	var files []table.File
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, table.File{Name: filepath.Base(name), Data: data})
	}
	return table.Load(files...)
})

func shipped(tb testing.TB) *table.Table {
	tb.Helper()
	t, err := loadShipped()
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

func toolCall(tool, arguments string) *action.Call {
	return &action.Call{
		Tool: tool, Arguments: []byte(arguments), Cwd: workspace, Home: "/home/dev",
		Git: action.Git{Branch: "topic", Upstream: "origin/topic", DefaultBranch: "main"},
	}
}

func shellCall(line string) *action.Call {
	text, _ := json.Marshal(line)
	return toolCall("Bash", `{"command":`+string(text)+`}`)
}

func actionsOf(tb testing.TB, call *action.Call) []action.Action {
	tb.Helper()
	actions, err := extract.Actions(shipped(tb), call)
	if err != nil {
		tb.Fatalf("%.200s: %v", call.Arguments, err)
	}
	return actions
}

// sketch shows an action in a few words:
//
//	NAME:CLASS     an exec; ! if it is not understood, then {traits}; ? is an unknown program
//	KIND PATH      a file, from the workspace if inside it; /... if recursive; ?/NAME if unknown
//	METHOD HOST    a fetch
//	tool NAME:CLASS
func sketch(a action.Action) string {
	or := func(text, otherwise string) string {
		if text == "" {
			return otherwise
		}
		return text
	}
	switch a.Kind {
	case action.Exec:
		text := or(a.Exec.Name, or(a.Exec.Program, "?")) + ":" + a.Exec.Class
		if !a.Exec.Understood {
			text += "!"
		}
		if len(a.Exec.Traits) > 0 {
			text += "{" + strings.Join(a.Exec.Traits, ",") + "}"
		}
		return text
	case action.Fetch:
		return or(a.Fetch.Method, "?") + " " + or(a.Fetch.Host, "?")
	case action.Tool:
		return fmt.Sprintf("tool %s:%s", strings.TrimPrefix(a.Tool.Server+"/"+a.Tool.Name, "/"), a.Tool.Class)
	}
	text := string(a.Kind) + " " + or(a.File.Relative, or(a.File.Path, strings.TrimSuffix("?/"+a.File.Name, "/")))
	if a.File.Recursive {
		text = strings.TrimSuffix(text, "/") + "/..."
	}
	return text
}

func sketches(actions []action.Action) string {
	texts := make([]string, len(actions))
	for i, a := range actions {
		texts[i] = sketch(a)
	}
	return strings.Join(texts, "; ")
}
