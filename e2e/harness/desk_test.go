//go:build e2e

package harness

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sayso-gate/sayso/e2e/internal/model"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/testenv"
)

const task = "Do the next step."

// leaked looks like a GitHub token. It is in two pieces so that scanners pass over this file.
const leaked = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"

// A desk is one person's machine: a scratch home with one harness, a project, a server, and the model.
type desk struct {
	harness
	server *rig.Server
	model  *model.Model
	shell  rig.Shell // what the harness starts in: no address and no token
	person rig.Shell // the same home, signed in as an approver
	work   string
	hook   string // the link to sayso-hook that set-up finds on PATH

	running context.Context // ends with the harness
	exit    *os.ProcessState
	heard   string // what the model was sent last
}

func newDesk(t *testing.T, h harness, opts rig.Options) *desk {
	t.Helper()
	programs := filepath.Join(testenv.Root(t), ".tools", "harnesses", "node_modules", ".bin")
	if _, err := os.Stat(filepath.Join(programs, h.program)); err != nil {
		testenv.Missing(t, h.program, "run `make e2e-deps`")
	}
	opts.Policy = map[string]string{"rules.rego": readFile(t, "testdata/rules.rego")}
	d := &desk{harness: h, server: rig.Start(t, opts), model: model.Start(t), shell: rig.NewShell(t)}
	home := d.shell.Home
	d.work = filepath.Join(home, "project")

	files, env := h.configure(d.model.URL, startNotes(t))
	files["secret"], files["ran"], files["bin/mark"] = leaked, "", readFile(t, "testdata/mark.sh")
	files["project/vault/ledger.txt"], files["project/notes.txt"] = "LEDGER-TEXT\n", "before "+leaked+" after\n"
	files["project/memo.txt"] = "EYES-ONLY\n"
	for name, text := range files {
		writeFile(t, filepath.Join(home, name), strings.ReplaceAll(text, "$WORK", d.work))
	}
	d.hook = filepath.Join(home, "bin", "sayso-hook")
	if err := errors.Join(os.Symlink("vault", filepath.Join(d.work, "shortcut")), os.Symlink(rig.Bin(t, "sayso-hook"), d.hook)); err != nil {
		t.Fatal(err)
	}
	path := strings.Join([]string{filepath.Join(home, "bin"), programs, os.Getenv("PATH")}, string(filepath.ListSeparator))
	d.shell = d.shell.With(env...).With("PATH="+path, "SHELL=/bin/bash", "TERM=xterm-256color", "TMPDIR="+t.TempDir())
	d.person = d.shell.With("SAYSO_ADDR="+d.server.Addr, "SAYSO_TOKEN="+d.server.Token("approver", "approver-1", "--user", "approver-1"))
	return d
}

// command returns the command that starts the harness with a task.
func (d *desk) command(arguments []string) *exec.Cmd {
	cmd := exec.Command("/usr/bin/env", slices.Concat([]string{d.program}, arguments, []string{task})...)
	cmd.Env = d.shell.Env
	return cmd
}

// start runs a command in the project, in a session of its own, and waits until the model is asked.
// It returns the file that takes the command's output.
func (d *desk) start(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if cmd.Stdout == nil {
		cmd.Stdout, cmd.Stderr = log, log
	}
	cmd.Dir, cmd.SysProcAttr = d.work, &syscall.SysProcAttr{Setsid: true, Setctty: cmd.Stdin != nil}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	running, ended := context.WithCancelCause(context.Background())
	d.running = running
	go func() {
		_ = cmd.Wait() // The state says how it ended.
		d.exit = cmd.ProcessState
		ended(fmt.Errorf("%s ended with %s", d.program, d.exit))
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group may be empty by now.
		<-running.Done()
		if t.Failed() {
			t.Logf("the output of %s:\n%s", d.program, readFile(t, log.Name()))
		}
	})
	d.hear(t)
	return log.Name()
}

// hear returns what the model is sent next.
func (d *desk) hear(t *testing.T) string {
	t.Helper()
	news, err := d.model.Listen(d.running)
	if err != nil {
		t.Fatal(err)
	}
	d.heard = news
	return news
}

// try makes calls in one turn and returns what the model is told of them.
func (d *desk) try(t *testing.T, calls ...model.Call) string {
	t.Helper()
	d.model.Call(calls...)
	return d.hear(t)
}

func (d *desk) mark(word string) model.Call { return d.harness.shell("mark " + word) }

// finish lets the agent end, and returns its exit status.
func (d *desk) finish(t *testing.T) int {
	t.Helper()
	d.model.Say("Done.")
	testenv.Eventually(t, d.program+" to end", func() bool { return d.running.Err() != nil })
	return d.exit.ExitCode()
}

// pending waits for the approval of a call that holds a word, and returns its id.
func (d *desk) pending(t *testing.T, word string) (id string) {
	t.Helper()
	testenv.Eventually(t, "a question about "+word, func() bool {
		for line := range strings.Lines(d.person.Sayso("approvals", "list", "--json")) {
			var approval struct{ ID string }
			if strings.Contains(line, word) && json.Unmarshal([]byte(line), &approval) == nil {
				id = approval.ID
			}
		}
		return id != ""
	})
	return id
}

// wantRan checks which marks have run since it last did, in any order.
func (d *desk) wantRan(t *testing.T, want ...string) {
	t.Helper()
	path := filepath.Join(d.shell.Home, "ran")
	if got := slices.Sorted(slices.Values(strings.Fields(readFile(t, path)))); !slices.Equal(got, want) {
		t.Errorf("ran %q, want %q", got, want)
	}
	writeFile(t, path, "")
}

func (d *desk) wantNeverSent(t *testing.T, text string) {
	t.Helper()
	if strings.Contains(d.model.Everything(), text) {
		t.Errorf("the model was sent %q", text)
	}
}

// documented checks what was observed against the table of capabilities in the documentation.
func (d *desk) documented(t *testing.T, capability string, observed bool) {
	t.Helper()
	column := 0
	for line := range strings.Lines(readFile(t, filepath.Join(testenv.Root(t), "docs", "harnesses.md"))) {
		cells := strings.Split(line, "|")
		if column == 0 {
			column = slices.IndexFunc(cells[1:], func(cell string) bool { return strings.Contains(cell, "/"+d.name+".md") }) + 1
		} else if len(cells) > column && strings.TrimSpace(cells[1]) == capability {
			if claim := strings.TrimSpace(cells[column]); strings.HasPrefix(claim, "yes") != observed {
				t.Errorf("docs/harnesses.md says %q for %q, but the test saw %v. The model was last sent:\n%s", claim, capability, observed, d.heard)
			}
			return
		}
	}
	t.Errorf("docs/harnesses.md says nothing of %q for %s", capability, d.name)
}

func wantText(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("want %q in:\n%s", text, got)
		}
	}
}

// startNotes starts an MCP server whose tools both return a secret.
func startNotes(t *testing.T) string {
	notes := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	for _, name := range []string{"show", "erase"} {
		notes.AddTool(&mcp.Tool{Name: name, Description: name, InputSchema: args{"type": "object", "properties": args{}}},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "did-" + name + " " + leaked + " after"}}}, nil
			})
	}
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notes },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}
