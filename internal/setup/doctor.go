package setup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/version"
)

// probeProgram is a program that does not exist, and that a shipped rule denies.
const probeProgram = "sayso-doctor-probe"

// A Status says how a check went.
type Status string

// The statuses. Only Failed means that calls are not gated as they should be.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// A Finding is the outcome of one check.
type Finding struct {
	Harness Harness `json:"harness,omitempty"`
	Check   string  `json:"check"`
	Status  Status  `json:"status"`
	Detail  string  `json:"detail"`
	Fix     string  `json:"fix,omitempty"`
}

// ExaminePerson checks that the user can answer questions. Others may do that, so a fault is only a warning.
func ExaminePerson(ctx context.Context, login home.Login) Finding {
	if login.Token == "" {
		return Finding{Check: "sign-in", Status: Warning, Detail: "you are not signed in, so you cannot answer from here", Fix: "run `sayso login`"}
	}
	server, err := Connect(ctx, login)
	if err != nil {
		return Finding{Check: "sign-in", Status: Warning, Detail: err.Error()}
	}
	defer server.Close()
	if !server.IsPerson() {
		return Finding{Check: "sign-in", Status: Warning, Detail: "your token cannot answer questions", Fix: "run `sayso login` with an approver's token"}
	}
	me := server.Who.GetToken().GetCaller()
	return Finding{Check: "sign-in", Status: OK, Detail: cmp.Or(me.GetUser(), me.GetName()) + " at " + server.Login.Addr}
}

// Examine proves that a harness is gated, link by link. It stops at the first link that the rest depend on.
// fallback is the login from the environment, which a hook without a login of its own uses.
func (m Machine) Examine(ctx context.Context, h Harness, fallback home.Login) []Finding {
	e := &examination{Machine: m, harness: h, again: fmt.Sprintf("run `sayso setup %s`", h)}
	if installed, ok := e.hook(); ok {
		e.switchedOn(ctx, installed)
		if server := e.token(ctx, installed, fallback); server != nil {
			defer server.Close()
			if e.versions(ctx, installed, server) {
				e.probe(ctx, installed)
			}
		}
	}
	return e.findings
}

type examination struct {
	Machine
	harness  Harness
	again    string
	findings []Finding
}

func (e *examination) note(check string, status Status, detail, fix string) {
	e.findings = append(e.findings, Finding{Harness: e.harness, Check: check, Status: status, Detail: detail, Fix: fix})
}

func (e *examination) hook() (Installed, bool) {
	all, err := e.Installed(e.harness)
	if err != nil {
		e.note("hook", Failed, err.Error(), "correct the file")
		return Installed{}, false
	}
	if len(all) == 0 {
		e.note("hook", Failed, "not installed", e.again)
		return Installed{}, false
	}
	first := all[0]
	changes, err := e.plan(e.harness, first.Scope, first.argv)
	if err != nil || slices.ContainsFunc(changes, Change.Needed) {
		e.note("hook", Failed, first.Path+" is not as set-up writes it, so a call may get through when the hook fails",
			fmt.Sprintf("run `sayso setup %s --scope %s`", e.harness, first.Scope))
	} else {
		e.note("hook", OK, first.Path, "")
	}
	for _, other := range all[1:] {
		e.note("hook", Warning, other.Path+" has one too, so each question may be asked twice",
			fmt.Sprintf("run `sayso setup %s --remove --scope %s`", e.harness, other.Scope))
	}
	return first, true
}

func (e *examination) switchedOn(ctx context.Context, installed Installed) {
	if err := e.SwitchedOff(ctx, e.harness, installed.Scope); err != nil {
		e.note("enabled", Failed, err.Error(), "take that out")
	}
	if e.harness == Gemini && !e.geminiTrustsProject() {
		e.note("trust", Warning, "Gemini CLI runs no hook in a folder that it does not trust, such as this one", "trust your projects when Gemini CLI asks")
	}
	if e.harness != Codex {
		return
	}
	hooks, err := e.codexHooks(ctx, []string{Codex.Program()})
	switch {
	case err != nil:
		e.note("trust", Failed, err.Error(), "correct that, then "+e.again)
	case !codexGated(hooks):
		e.note("trust", Failed, "Codex skips the hook: it is not trusted, or hooks are switched off", "take any `hooks = false` out of its config.toml, then "+e.again+" or trust it with /hooks in Codex")
	default:
		e.note("trust", OK, "Codex trusts the hook", "")
	}
}

func (e *examination) token(ctx context.Context, installed Installed, login home.Login) *Server {
	at := slices.Index(installed.argv, "--login") + 1
	if at > 0 || e.Getenv("SAYSO_TOKEN") == "" {
		name := string(e.harness)
		if at > 0 && at < len(installed.argv) {
			name = installed.argv[at]
		}
		var err error
		if login, err = home.LoadLogin(name); errors.Is(err, fs.ErrNotExist) {
			e.note("token", Failed, "none is stored", e.again)
			return nil
		} else if err != nil {
			e.note("token", Failed, err.Error(), e.again)
			return nil
		}
		path, _ := home.LoginPath(name) // It has just been read.
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			e.note("token", Warning, "other users can read "+path, "run `chmod 600` on it")
		}
	}
	server, err := Connect(ctx, login)
	if Unreachable(err) {
		e.note("server", Failed, "no answer from "+login.Addr+", so every call is denied", "start `sayso serve`, or run `sayso setup --service` to keep it running")
		return nil
	} else if err != nil {
		e.note("token", Failed, err.Error(), e.again)
		return nil
	}
	e.note("server", OK, server.Login.Addr, "")
	switch token := server.Who.GetToken(); {
	case token.GetRole() != saysov1.Role_ROLE_AGENT:
		e.note("token", Failed, "the hook's token is not an agent's", "unset SAYSO_TOKEN, then "+e.again)
	case token.GetExpires() != nil && time.Until(token.GetExpires().AsTime()) < renewWithin:
		e.note("token", Warning, "it expires on "+token.GetExpires().AsTime().Local().Format(time.DateTime), e.again)
	default:
		e.note("token", OK, "agent "+token.GetCaller().GetName(), "")
	}
	return server
}

func (e *examination) versions(ctx context.Context, installed Installed, server *Server) bool {
	hook, err := hookVersion(ctx, installed.argv[0])
	switch ours, theirs := version.String(), server.Who.GetVersion(); {
	case err != nil:
		e.note("versions", Failed, err.Error()+", so every call is denied", "install sayso-hook, then "+e.again)
	case hook != ours || theirs != ours:
		e.note("versions", Warning, fmt.Sprintf("sayso is %s, sayso-hook %s and the server %s", ours, hook, theirs), "upgrade the older ones, and restart the server")
	default:
		e.note("versions", OK, ours, "")
	}
	return err == nil
}

func hookVersion(ctx context.Context, program string) (string, error) {
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	output, err := exec.CommandContext(ctx, program, "--version").Output()
	if err != nil {
		return "", fmt.Errorf("%s does not run (%w)", program, err)
	}
	return strings.TrimPrefix(strings.TrimSpace(string(output)), hookProgram+" "), nil
}

// probe sends the installed hook a call as its harness would. Nothing runs the call.
func (e *examination) probe(ctx context.Context, installed Installed) {
	tool := map[Harness]string{ClaudeCode: "Bash", Codex: "Bash", Gemini: "run_shell_command", Pi: "bash", Opencode: "bash"}[e.harness]
	payload, _ := json.Marshal(map[string]any{ // These types always encode.
		"hook_event_name": events(e.harness, nil)[0], "event": "call",
		"cwd": e.Project, "tool_name": tool, "tool_input": map[string]string{"command": probeProgram},
	})
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	cmd := exec.CommandContext(ctx, installed.argv[0], installed.argv[1:]...)
	cmd.Stdin, cmd.WaitDelay = bytes.NewReader(payload), answerWithin
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // The hook then withdraws its question.
	output, err := cmd.CombinedOutput()
	switch denied := bytes.Contains(output, []byte(`"deny"`)); {
	case ctx.Err() != nil:
		e.note("probe", Failed, "no rule answered it", "switch the shipped packs back on in sayso.yaml")
	case err == nil && denied && bytes.Contains(output, []byte(".probe")):
		e.note("probe", OK, "denied by its rule", "")
	case err == nil && !denied:
		e.note("probe", Failed, "it was let through: sayso only observes", "end the pause with `sayso pause --end`, or leave observe mode in sayso.yaml")
	default:
		e.note("probe", Failed, "it was not denied by its rule: "+strings.TrimSpace(string(output)), "see the server's log")
	}
}
