package sayso

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// SessionOptions describes a session to open.
type SessionOptions struct {
	// ID is the session's id. Empty lets the server mint one.
	ID string
	// Strict makes a result need an earlier allowed call with the same id and arguments.
	Strict bool
	// TTL is how long the session's token lasts if the session is never closed. Zero means 24 hours.
	TTL time.Duration
}

// A Session is one run of an agent, with a token that works for it alone.
type Session struct {
	ID, Token string
}

// OpenSession starts a session. Ordinary sessions need no opening: a [Call.SessionID] is enough.
func (c *Client) OpenSession(ctx context.Context, opts SessionOptions) (Session, error) {
	request := &saysov1.OpenSessionRequest{SessionId: valid(opts.ID), Strict: opts.Strict}
	if opts.TTL != 0 {
		request.Ttl = durationpb.New(opts.TTL)
	}
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.OpenSessionResponse, error) {
		return c.gate.OpenSession(ctx, request, peer)
	})
	return Session{ID: response.GetSessionId(), Token: response.GetToken()}, err
}

// CloseSession ends a session, its token, its pending approvals and its grants. For a strict session it returns the
// calls that skipped a hook or never finished; any of them fails the run.
func (c *Client) CloseSession(ctx context.Context, id string) ([]*saysov1.Violation, error) {
	request := &saysov1.CloseSessionRequest{SessionId: valid(id)}
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.CloseSessionResponse, error) {
		return c.gate.CloseSession(ctx, request, peer)
	})
	return response.GetViolations(), err
}
