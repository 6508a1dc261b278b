package demo

import (
	"context"
	_ "embed" // The demo's one rule.
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server"
)

//go:embed demo.rego
var rule string

// A gate is a throw-away server with the shipped packs and one more rule, and its two clients.
type gate struct {
	agent, person *sayso.Client
	undo          []func() error
}

func start(ctx context.Context, person string) (*gate, error) {
	g := &gate{}
	addr, admin, err := g.serve(ctx, person)
	if err == nil {
		err = g.signIn(ctx, addr, admin)
	}
	if err != nil {
		return nil, errors.Join(err, g.close())
	}
	return g, nil
}

func (g *gate) serve(ctx context.Context, person string) (addr, adminToken string, err error) {
	dir, err := os.MkdirTemp("", "sayso-demo-")
	if err != nil {
		return "", "", err
	}
	g.undo = append(g.undo, func() error { return os.RemoveAll(dir) })
	config := server.Config{
		GRPCAddr: "127.0.0.1:0", HTTPAddr: "127.0.0.1:0",
		DataDir: filepath.Join(dir, "data"), Policy: filepath.Join(dir, "policy"),
		AdminToken: server.NewAdminToken(), AdminUser: person,
		Logger: slog.New(slog.DiscardHandler),
	}
	if err := os.Mkdir(config.Policy, 0o700); err != nil {
		return "", "", err
	}
	if err := os.WriteFile(filepath.Join(config.Policy, "demo.rego"), []byte(rule), 0o600); err != nil {
		return "", "", err
	}
	srv, err := server.New(ctx, config)
	if err != nil {
		return "", "", err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- srv.Serve(ctx) }()
	g.undo = append(g.undo, func() error {
		stop()
		return <-served
	})
	return srv.GRPCAddr(), config.AdminToken, nil
}

// signIn connects the person as the admin, and the agent with a token that can only ask.
func (g *gate) signIn(ctx context.Context, addr, adminToken string) (err error) {
	if g.person, err = sayso.Dial(sayso.Config{Addr: addr, Token: adminToken}); err != nil {
		return err
	}
	g.undo = append(g.undo, g.person.Close)
	minted, err := saysov1.NewTokenServiceClient(g.person.Conn()).Create(ctx, &saysov1.CreateRequest{
		Role: saysov1.Role_ROLE_AGENT, Caller: &saysov1.Caller{Name: "demo-agent"},
	})
	if err != nil {
		return err
	}
	if g.agent, err = sayso.Dial(sayso.Config{Addr: addr, Token: minted.GetSecret()}); err != nil {
		return err
	}
	g.undo = append(g.undo, g.agent.Close)
	return nil
}

func (g *gate) close() (err error) {
	for _, undo := range slices.Backward(g.undo) {
		err = errors.Join(err, undo())
	}
	return err
}
