package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/server/servertest"
)

const testRules = `package sayso.team

ask contains {"id": "scale", "reason": "Scaling costs money."} if input.action.name == "scale"

ask_result contains {"id": "inbox", "reason": "Mail is private."} if input.call.tool == "read_mail"
`

// A fixture is a real server, an agent that asks it, and a command line signed in as approver-1.
type fixture struct {
	*testing.T
	server *servertest.Server
	agent  *sayso.Client
}

func newFixture(t *testing.T) *fixture {
	server := servertest.Start(t, servertest.Options{Policy: map[string]string{"team.rego": testRules}})
	agent, err := sayso.Dial(sayso.Config{Addr: server.Addr, Token: server.Agent("agent-1")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { agent.Close() })
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("SAYSO_ADDR", server.Addr)
	t.Setenv("SAYSO_TOKEN", server.Approver("approver-1"))
	return &fixture{T: t, server: server, agent: agent}
}

// test runs a subtest on the same server.
func (f *fixture) test(name string, body func(*fixture)) {
	f.Run(name, func(t *testing.T) { body(&fixture{T: t, server: f.server, agent: f.agent}) })
}

// call asks without waiting, so asking again collects an answer. Each test is a session of its own.
func (f *fixture) call(tool, arguments string) sayso.Decision {
	f.Helper()
	d := f.agent.CheckCall(f.Context(), sayso.Call{SessionID: f.Name(), Tool: tool, Arguments: []byte(arguments), Cwd: "/work/app"},
		sayso.Options{Wait: sayso.NoWait, Seam: sayso.Seam{RewriteCall: true, ShowReason: true, AddContext: true}})
	if d.Err != nil {
		f.Fatal(d.Err)
	}
	return d
}

// ask opens an approval and returns its id.
func (f *fixture) ask(arguments string) string {
	f.Helper()
	d := f.call("scale", arguments)
	if !d.Detail.GetRetryable() {
		f.Fatalf("the call did not wait: %v", d.Detail)
	}
	return d.Detail.GetApprovalId()
}

// pipe runs sayso with stdin, checks its exit code, and returns its output, or its errors if it failed.
func (f *fixture) pipe(stdin string, code int, args ...string) string {
	f.Helper()
	var out, errs strings.Builder
	if got := console.Run(f.Context(), root(), args, console.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errs}); got != code {
		f.Fatalf("sayso %q exits %d, want %d\n%s%s", args, got, code, out.String(), errs.String())
	}
	if code != 0 {
		return errs.String()
	}
	return out.String()
}

func (f *fixture) sayso(code int, args ...string) string {
	f.Helper()
	return f.pipe("", code, args...)
}

// follow starts a command that streams, and returns a function that waits for its next line.
func (f *fixture) follow(args ...string) func() string {
	ctx, stop := context.WithCancel(f.Context())
	reader, writer := io.Pipe()
	exited := make(chan int)
	go func() {
		code := console.Run(ctx, root(), args, console.Streams{Out: writer, Err: io.Discard})
		writer.Close()
		exited <- code
	}()
	f.Cleanup(func() {
		stop()
		_, _ = io.Copy(io.Discard, reader)
		if code := <-exited; code != 0 {
			f.Errorf("sayso %q exits %d when it is interrupted", args, code)
		}
	})
	lines := bufio.NewScanner(reader)
	return func() string {
		f.Helper()
		if !lines.Scan() {
			f.Fatalf("sayso %q ended early", args)
		}
		return lines.Text()
	}
}

func (f *fixture) holds(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			f.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// column returns one member of each JSON line.
func (f *fixture) column(lines, name string) []string {
	f.Helper()
	var values []string
	for line := range strings.Lines(lines) {
		var object map[string]any
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			f.Fatalf("%q: %v", line, err)
		}
		value, _ := object[name].(string)
		values = append(values, value)
	}
	return values
}
