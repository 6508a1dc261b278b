package gate

import (
	"cmp"
	"context"
	"errors"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/note"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Cancel withdraws the caller's own approval or, with declined set, records a no from the harness's own prompt.
func (g *Gate) Cancel(ctx context.Context, token *saysov1.Token, req *saysov1.CancelRequest) (*saysov1.CancelResponse, error) {
	agent, err := agentOf(token, req.GetOnBehalfOf())
	if err != nil {
		return nil, err
	}
	res, id := &saysov1.CancelResponse{}, req.GetApprovalId()
	if req.GetCall() != nil || id == "" {
		r, err := newRequest(token, req.GetOnBehalfOf(), req.GetCall(), req.GetResult())
		if err != nil {
			return nil, err
		}
		err = store.Update(ctx, func() error {
			t, err := g.judge(ctx, r, true)
			if err != nil {
				return err
			}
			if req.GetDeclined() {
				if err := t.promptAnswered(ctx, t.identifyFinal(), false); err != nil {
					return err
				}
				if res.Cancelled = len(t.events) > 0; res.GetCancelled() {
					_, err = t.flush(ctx)
					return err
				}
			}
			_, found, err := g.cfg.Approvals.Find(ctx, agent, r.call.GetSessionId(), t.subject())
			id = cmp.Or(req.GetApprovalId(), found.GetID())
			return err
		})
		if err != nil || res.GetCancelled() || id == "" {
			return res, err
		}
	}
	res.Cancelled, err = g.cfg.Approvals.Cancel(ctx, agent, token.GetSessionId(), id)
	return res, err
}

// CollectNotes hands over what was kept for a session's model, once.
func (g *Gate) CollectNotes(ctx context.Context, token *saysov1.Token, req *saysov1.CollectNotesRequest) (*saysov1.CollectNotesResponse, error) {
	agent, err := agentOf(token, req.GetOnBehalfOf())
	if err != nil {
		return nil, err
	}
	r := &request{caller: agent, call: &saysov1.ToolCall{SessionId: sessionOf(token, req.GetSessionId())}}
	res := &saysov1.CollectNotesResponse{}
	return res, store.Update(ctx, func() error {
		f, err := g.loadFacts(ctx, agent, r.call.GetSessionId(), true)
		if err != nil {
			return err
		}
		t := &turn{Gate: g, request: r, facts: f}
		t.input.Now = g.cfg.Store.Now()
		t.decision = &saysov1.Decision{Time: timestamppb.New(t.input.Now)}
		if res.Message, err = t.deliver(ctx, note.Chance{Session: r.call.GetSessionId(), Now: t.input.Now}); err != nil || res.GetMessage() == "" {
			return err
		}
		_, err = t.flush(ctx)
		return err
	})
}

// OpenSession starts a session. The API adds its token to the response.
func (g *Gate) OpenSession(ctx context.Context, token *saysov1.Token, req *saysov1.OpenSessionRequest) (*saysov1.OpenSessionResponse, error) {
	id := cmp.Or(req.GetSessionId(), ident.New(g.cfg.Store.Now()))
	return &saysov1.OpenSessionResponse{SessionId: id}, g.changeSession(ctx, token.GetCaller(), id, func(s *session) error {
		if s.Closed {
			return fault.Settled.Errorf("session %q has been closed: open one with a new id", id)
		}
		s.Strict = s.Strict || req.GetStrict()
		return nil
	})
}

// CloseSession ends a session with its approvals and grants, and names the calls that broke a strict one's order.
func (g *Gate) CloseSession(ctx context.Context, token *saysov1.Token, req *saysov1.CloseSessionRequest) (*saysov1.CloseSessionResponse, error) {
	agent, id := token.GetCaller(), sessionOf(token, req.GetSessionId())
	err := g.changeSession(ctx, agent, id, func(s *session) error {
		if s.Closed = true; s.version == 0 {
			// Otherwise a mistyped id would pass for a strict run with no violations.
			return fault.NotFound.Errorf("this agent never opened a session %q: check the id", id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	grants, err := grant.Of(ctx, g.cfg.Store, agent)
	var w store.Write
	for _, held := range grants {
		if held.GetSessionId() == id {
			w.Puts = append(w.Puts, store.Put{Key: grant.Key(held.GetId()), Version: store.Any})
		}
	}
	if err == nil && len(w.Puts) > 0 {
		_, err = g.cfg.Store.Write(ctx, w)
	}
	if err = errors.Join(err, g.cfg.Approvals.CancelSession(ctx, agent, id)); err != nil {
		return nil, err
	}
	violations, err := g.violations(ctx, agent, id)
	return &saysov1.CloseSessionResponse{Violations: violations}, err
}

func (g *Gate) changeSession(ctx context.Context, agent *saysov1.Caller, id string, edit func(*session) error) error {
	if id == "" || len(id) > maxName {
		return fault.Invalid.Errorf("session_id must hold 1 to %d bytes", maxName)
	}
	return store.Update(ctx, func() (err error) {
		s := session{key: sessionKey(agent, id), changed: true}
		if s.version, err = store.Load(ctx, g.cfg.Store, s.key, &s, nil); err != nil {
			return err
		}
		if err := edit(&s); err != nil {
			return err
		}
		var w store.Write
		s.write(&w, g.cfg.Store.Now())
		_, err = g.cfg.Store.Write(ctx, w)
		return err
	})
}
