//go:build e2e

package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sayso-gate/sayso/e2e/internal/model"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	"github.com/sayso-gate/sayso/internal/rpctest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// leaked looks like a GitHub token. It is in two pieces so that scanners pass over this file.
const leaked = "ghp_" + "k3Jd9XbQ7mWz2LpR5vTn8YcH4sFg6AeU1oBi"

type args = map[string]any

// A desk is one person's machine: a scratch home with a project, and a server.
type desk struct {
	t             *testing.T
	server        *rig.Server
	token         string
	shell, person rig.Shell
	work          string
	running       context.Context // ends with the program that was started
}

func newDesk(t *testing.T) *desk {
	d := &desk{t: t, shell: rig.NewShell(t)}
	d.server = rig.Start(t, rig.Options{Policy: map[string]string{"rules.rego": d.read("testdata/rules.rego")}})
	d.token = d.server.Token("agent", "agent-1")
	d.person = d.server.As(d.server.Token("approver", "approver-1"))
	d.work = filepath.Join(d.shell.Home, "project")
	d.write("project/vault/ledger.txt", "LEDGER-TEXT\n")
	d.write("bin/mark", "#!/bin/sh\nenv > \"$1\"\necho \"marked-$1\"\n")
	d.shell = d.shell.With("PATH="+filepath.Join(d.shell.Home, "bin")+":"+os.Getenv("PATH"), "SHELL=/bin/bash", "TMPDIR="+t.TempDir())
	return d
}

// program returns the path of a program that `make e2e-deps` installs.
func (d *desk) program(install, name string) string {
	path := filepath.Join(testenv.Root(d.t), ".tools", install, "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(d.t, name, "run `make e2e-deps`")
	}
	return path
}

// start runs a command in the project until the test ends.
func (d *desk) start(cmd *exec.Cmd) {
	d.t.Helper()
	log, err := os.Create(filepath.Join(d.t.TempDir(), "output"))
	if err != nil {
		d.t.Fatal(err)
	}
	defer log.Close()
	if cmd.Stderr = log; cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.Dir, cmd.SysProcAttr = d.work, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	running, ended := context.WithCancelCause(context.Background())
	d.running = running
	go func() { ended(cmd.Wait()) }()
	d.t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group may be empty by now.
		if <-running.Done(); d.t.Failed() {
			d.t.Logf("the output of %q:\n%s", cmd.Args, d.read(log.Name()))
		}
	})
}

// proxy starts a sayso command with the agent's token, and returns the client's side of it.
func (d *desk) proxy(arguments ...string) *rpctest.Side {
	d.t.Helper()
	cmd := d.shell.With("SAYSO_ADDR="+d.server.Addr, "SAYSO_TOKEN="+d.token).Command(context.Background(), "sayso", arguments...)
	in, inErr := cmd.StdinPipe()
	out, stdout, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		d.t.Fatal(err)
	}
	defer stdout.Close()
	d.t.Cleanup(func() { out.Close() })
	cmd.Stdout = stdout
	d.start(cmd)
	return rpctest.New(d.t, out, in)
}

// wantCleanExit waits until the program has ended, with status 0.
func (d *desk) wantCleanExit() {
	d.t.Helper()
	testenv.Eventually(d.t, "the program to end", func() bool { return d.running.Err() != nil })
	if err := context.Cause(d.running); !errors.Is(err, context.Canceled) {
		d.t.Errorf("the program ended with %v", err)
	}
}

// hear checks what the model is sent next.
func (d *desk) hear(m *model.Model, texts ...string) string {
	d.t.Helper()
	news, err := m.Listen(d.running)
	if err != nil {
		d.t.Fatal(err)
	}
	rpctest.Want(d.t, news, texts...)
	return news
}

// pending waits for the approval of a call that holds a word, and returns its id.
func (d *desk) pending(word string) (id string) {
	d.t.Helper()
	testenv.Eventually(d.t, "a question about "+word, func() bool {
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

func (d *desk) wantEmptyInbox() {
	d.t.Helper()
	testenv.Eventually(d.t, "the question to go", func() bool { return d.person.Sayso("approvals", "list", "--json") == "" })
}

func (d *desk) made(name string) bool {
	_, err := os.Stat(filepath.Join(d.work, name))
	return err == nil
}

// wantMade checks which files the project has. A name that begins with "!" must not be there.
func (d *desk) wantMade(names ...string) {
	d.t.Helper()
	for _, name := range names {
		if file, negated := strings.CutPrefix(name, "!"); d.made(file) == negated {
			d.t.Errorf("%s was made: %v", file, negated)
		}
	}
}

// documented checks what was observed against the table of capabilities in the documentation.
func (d *desk) documented(column int, capability string, observed bool) {
	d.t.Helper()
	for line := range strings.Lines(d.read(filepath.Join(testenv.Root(d.t), "docs", "proxies.md"))) {
		if cells := strings.Split(line, "|"); len(cells) > column+1 && strings.TrimSpace(cells[1]) == capability {
			if claim := strings.TrimSpace(cells[column+1]); strings.HasPrefix(claim, "yes") != observed {
				d.t.Errorf("docs/proxies.md says %q for %q, but the test saw %v", claim, capability, observed)
			}
			return
		}
	}
	d.t.Errorf("docs/proxies.md says nothing of %q", capability)
}

// The columns of that table.
const (
	mcpColumn = iota + 1
	acpColumn
	promptToolColumn
)

func (d *desk) read(path string) string {
	d.t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		d.t.Fatal(err)
	}
	return string(data)
}

// write makes a file under the home folder.
func (d *desk) write(name, text string) {
	d.t.Helper()
	path := filepath.Join(d.shell.Home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		d.t.Fatal(err)
	}
}
