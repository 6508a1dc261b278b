package setupcmd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/setup"
)

// enrol gets each harness a token, and returns what the user should do next.
func (s *session) enrol(ctx context.Context) (next string, err error) {
	if s.service {
		if err := s.installService(ctx); err != nil {
			return "", err
		}
	}
	if s.dryRun {
		s.say("tokens", fmt.Sprintf("would store one from %s for each of %s that has none", s.login.Addr, list(s.harnesses)))
		return "", nil
	}
	for _, path := range []*string{&s.login.CAFile, &s.login.CertFile, &s.login.KeyFile} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(s.machine.Project, *path) // Hooks run in other folders.
		}
	}

	next = "Done. Agents that are running need a restart. `sayso doctor` proves that the gate is live."
	server, err := setup.Connect(ctx, s.login)
	switch {
	case err == nil:
	case s.service:
		server, err = setup.AwaitServer(ctx, s.login.Addr)
	case s.local && setup.Unreachable(err):
		var stop func()
		if server, stop, err = setup.BorrowServer(ctx, s.login.Addr); err == nil {
			defer stop()
		}
		next = "Now start `sayso serve`. Until it runs, every tool call is denied. `sayso setup --service` keeps it running."
	case s.login.Token == "" && !setup.Unreachable(err):
		err = fmt.Errorf("you are not signed in to %s: run `sayso login --addr %[1]s`, or in CI set SAYSO_TOKEN to an enroller's token", s.login.Addr)
	}
	if err != nil {
		return "", fmt.Errorf("no hook was installed: %w", err)
	}
	defer server.Close()

	// A server signs its owner in by itself, unless it was given its admin token.
	if _, err := home.LoadLogin(home.Person); errors.Is(err, os.ErrNotExist) && s.local && server.IsPerson() && server.Login.Token == os.Getenv("SAYSO_TOKEN") {
		if err := home.SaveLogin(home.Person, server.Login); err != nil {
			return "", err
		}
		s.say("you", "are signed in to "+server.Login.Addr)
	}
	for _, h := range s.harnesses {
		stored, err := server.Enrol(ctx, h)
		if err != nil {
			return "", fmt.Errorf("no hook was installed: %w", err)
		}
		if stored {
			s.say(string(h), "has a token for "+server.Login.Addr)
		}
	}
	return next, nil
}

// unenrol forgets a harness's token, unless another scope's hook still needs it.
func (s *session) unenrol(ctx context.Context, h setup.Harness) error {
	if left, err := s.machine.Installed(h); err == nil && len(left) > 0 {
		s.say(string(h), "is still gated by "+left[0].Path)
		return nil
	}
	if err := setup.Revoke(ctx, h, s.login); err != nil {
		reason := err.Error()
		if setup.Unreachable(err) {
			reason = "its server does not answer"
		}
		s.say(string(h), "token forgotten, but not revoked ("+reason+"): see `sayso token revoke`")
	}
	return home.RemoveLogin(string(h))
}

func (s *session) installService(ctx context.Context) error {
	if !s.local {
		return fmt.Errorf("--service runs a server on this machine, but you are set to use %s", s.login.Addr)
	}
	service, err := s.machine.Service(runtime.GOOS, s.login.Addr)
	if err != nil {
		return err
	}
	return s.applyService(ctx, service)
}

func (s *session) removeService(ctx context.Context) error {
	service, err := s.machine.Service(runtime.GOOS, s.login.Addr)
	if err != nil || service.File.Old == nil {
		return nil // None can have been installed.
	}
	service.File.New = nil
	return s.applyService(ctx, service)
}

func (s *session) applyService(ctx context.Context, service setup.Service) error {
	if !s.dryRun {
		if err := service.Apply(ctx); err != nil {
			return err
		}
	}
	s.report("service", service.File)
	return nil
}

func onThisMachine(addr string) bool {
	host, _, err := net.SplitHostPort(addr)
	return err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
