package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server"
)

// A gate is a real server with the shipped packs, on a scratch store.
type gate struct {
	conn  *grpc.ClientConn
	admin string
	stop  func() error
}

func start(ctx context.Context) (*gate, error) {
	dir, err := os.MkdirTemp("", "sayso-experiment")
	if err != nil {
		return nil, err
	}
	g := &gate{admin: rand.Text() + rand.Text()}
	srv, err := server.New(ctx, server.Config{
		GRPCAddr: "127.0.0.1:0", HTTPAddr: "127.0.0.1:0", DataDir: dir, AdminToken: g.admin, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	serving, cancel := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- srv.Serve(serving) }()
	g.conn, err = grpc.NewClient("passthrough:///gate", grpc.WithContextDialer(srv.Dial), grpc.WithTransportCredentials(insecure.NewCredentials()))
	g.stop = func() error {
		cancel()
		return errors.Join(<-served, os.RemoveAll(dir))
	}
	if err != nil {
		return nil, errors.Join(err, g.stop())
	}
	context.AfterFunc(serving, func() { g.conn.Close() })
	return g, nil
}

func as(ctx context.Context, token string) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
}

// signIn returns a context that presents a new token of the user.
func (g *gate) signIn(ctx context.Context, role saysov1.Role, name, user string) (context.Context, error) {
	request := &saysov1.CreateRequest{Role: role, Caller: &saysov1.Caller{Name: name, User: user}}
	minted, err := saysov1.NewTokenServiceClient(g.conn).Create(as(ctx, g.admin), request)
	return as(ctx, minted.GetSecret()), err
}

// play sends the lines as a user's agent, answers as that user, and asks for suggestions. The user sees only their own
// agent's decisions, so no project learns from another.
func (g *gate) play(ctx context.Context, user string, lines []line) (answers int, suggested *saysov1.SuggestResponse, err error) {
	agent, agentErr := g.signIn(ctx, saysov1.Role_ROLE_AGENT, "agent-of-"+user, user)
	person, err := g.signIn(ctx, saysov1.Role_ROLE_APPROVER, user, user)
	if err := errors.Join(agentErr, err); err != nil {
		return 0, nil, err
	}
	calls := saysov1.NewGateServiceClient(g.conn)
	for _, l := range lines {
		check := &saysov1.CheckCallRequest{
			Call: &saysov1.ToolCall{SessionId: user, Tool: l.call.Tool, Arguments: string(l.call.Arguments), Cwd: l.call.Cwd, Home: l.call.Home},
			Seam: &saysov1.Seam{RewriteCall: true, ShowReason: true}, Wait: durationpb.New(0),
		}
		reply, err := calls.CheckCall(agent, check)
		if err != nil {
			return 0, nil, err
		}
		if reply.GetDecision().GetDecidedBy() != saysov1.DecidedBy_DECIDED_BY_WAITING {
			continue
		}
		answer := &saysov1.ResolveRequest{Id: reply.GetDecision().GetApprovalId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE}
		if answer.Text = refusal(l.Command); answer.GetText() != "" {
			answer.Resolution = saysov1.Resolution_RESOLUTION_REJECT
		}
		if _, err := saysov1.NewApprovalServiceClient(g.conn).Resolve(person, answer); err != nil {
			return 0, nil, err
		}
		if _, err := calls.CheckCall(agent, check); err != nil {
			return 0, nil, err
		}
		answers++
	}
	suggested, err = saysov1.NewPolicyServiceClient(g.conn).Suggest(person, &saysov1.SuggestRequest{})
	return answers, suggested, err
}
