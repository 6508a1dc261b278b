package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/clients/hook"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/secret"
)

// A Run is one gated start of an agent, in a session of its own.
type Run struct {
	// Command starts the agent. Its streams are the caller's to set.
	Command *exec.Cmd

	server  *Server
	agent   string // the token that opened the session
	minted  string // that token's id, if it was minted for this run
	session string
	login   string // the name under which the session's token is stored
	dir     string
}

// HarnessOf returns the harness that a program is.
func HarnessOf(program string) (Harness, error) {
	name := filepath.Base(program)
	h, err := ParseHarness(strings.TrimSuffix(name, filepath.Ext(name)))
	if err != nil {
		return "", fmt.Errorf("%s cannot be gated, so it was not started: `sayso run` knows claude, codex, gemini, pi and opencode. For another agent see `sayso-hook --help`, `sayso mcp` and `sayso acp`", name)
	}
	return h, nil
}

// Prepare opens a session and returns the command that runs argv in it. The caller ends it with [Run.Finish].
// There is no way to get a command that is not gated.
func (m Machine) Prepare(ctx context.Context, server *Server, argv []string, k Hook, opts sayso.SessionOptions) (_ *Run, err error) {
	h, err := HarnessOf(argv[0])
	if err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(argv[0]); err != nil {
		return nil, fmt.Errorf("starting the agent: %w", err)
	}
	r := &Run{server: server, agent: server.Login.Token, login: hook.RunPrefix + sayso.NewRequestID()}
	defer func() {
		if err != nil {
			_, _ = r.Finish(ctx) // The first error is the one to report.
		}
	}()
	if r.dir, err = os.MkdirTemp("", "sayso-run-"); err != nil {
		return nil, err
	}
	k.Login = r.login
	l := &launch{Machine: m, harness: h, argv: slices.Clone(argv), hook: k.argv(h), dir: r.dir}
	if err := l.gate(ctx); err != nil {
		return nil, fmt.Errorf("%s cannot be gated, so it was not started: %w", argv[0], err)
	}
	if err := r.open(ctx, h, opts); err != nil {
		return nil, err
	}
	r.Command = exec.Command(l.argv[0], l.argv[1:]...)
	r.Command.Env = slices.Concat(withoutTokens(os.Environ(), server.Login.Token), l.env, []string{hook.RunVariable + "=" + r.login})
	return r, nil
}

func (r *Run) open(ctx context.Context, h Harness, opts sayso.SessionOptions) error {
	if r.server.role() != saysov1.Role_ROLE_AGENT {
		minted, err := r.server.mint(ctx, h, durationpb.New(opts.TTL+time.Hour))
		if err != nil {
			return err
		}
		r.agent, r.minted = minted.GetSecret(), minted.GetToken().GetId()
	}
	ctx, stop := context.WithTimeout(sayso.WithToken(ctx, r.agent), answerWithin)
	defer stop()
	session, err := r.server.client.OpenSession(ctx, opts)
	if err != nil {
		return fmt.Errorf("opening a session: %w", err)
	}
	r.session = session.ID
	login := r.server.Login
	login.Token = session.Token
	return home.SaveLogin(r.login, login)
}

// Finish ends the session and its token, even if ctx has ended. For a strict session it returns the calls that
// skipped a hook or never finished.
func (r *Run) Finish(ctx context.Context) (violations []*saysov1.Violation, err error) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), answerWithin)
	defer stop()
	cleanup := errors.Join(home.RemoveLogin(r.login), os.RemoveAll(r.dir))
	if r.session != "" {
		if violations, err = r.server.client.CloseSession(sayso.WithToken(ctx, r.agent), r.session); err != nil {
			err = fmt.Errorf("closing the session: %w", err)
		}
	}
	if r.minted != "" {
		_ = r.server.revoke(ctx, r.minted) // Nobody else has seen it, and it expires.
	}
	return violations, errors.Join(err, cleanup)
}

// withoutTokens drops every variable that holds a credential of sayso's, under any name.
func withoutTokens(env []string, known string) []string {
	return slices.DeleteFunc(env, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		own := strings.HasPrefix(name, "SAYSO_") && (strings.Contains(name, "TOKEN") || strings.Contains(name, "SECRET") || strings.Contains(name, "REDIS"))
		return own || strings.Contains(value, known) || strings.Contains(value, "sayso_") && secret.Mask(value) != value
	})
}
