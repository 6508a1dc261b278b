package api

import (
	"context"
	"slices"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

type decisionService struct {
	saysov1.UnimplementedDecisionServiceServer
	api *API
}

func (s decisionService) List(ctx context.Context, req *saysov1.DecisionServiceListRequest) (*saysov1.DecisionServiceListResponse, error) {
	return s.api.cfg.Decisions.List(ctx, req, visibleTo(tokenOf(ctx)))
}

func (s decisionService) Get(ctx context.Context, req *saysov1.DecisionServiceGetRequest) (*saysov1.DecisionServiceGetResponse, error) {
	return s.api.cfg.Decisions.Get(ctx, req, visibleTo(tokenOf(ctx)))
}

func (s decisionService) Watch(req *saysov1.DecisionServiceWatchRequest, stream saysov1.DecisionService_WatchServer) error {
	ctx := stream.Context()
	if err := s.api.cfg.Decisions.Watch(ctx, req, visibleTo(tokenOf(ctx)), stream.Send); err != nil {
		return err
	}
	return errDraining // a watch has no end of its own
}

func (s decisionService) Stats(ctx context.Context, req *saysov1.StatsRequest) (*saysov1.StatsResponse, error) {
	return s.api.cfg.Decisions.Stats(ctx, req)
}

func (s decisionService) Verify(ctx context.Context, req *saysov1.VerifyRequest) (*saysov1.VerifyResponse, error) {
	return s.api.cfg.Decisions.Verify(ctx, req)
}

// visibleTo returns which records a token may read. Viewers and admins read all. An approver reads those of their
// own agents, of agents with no user, of agents that share a group with them, and those that they answered.
func visibleTo(token *saysov1.Token) decision.Visible {
	if token.GetRole() != approver {
		return nil
	}
	person, groups := ident.Person(token.GetCaller()), token.GetCaller().GetGroups()
	peer := func(c *saysov1.Caller) bool {
		return slices.ContainsFunc(c.GetGroups(), func(g string) bool { return slices.Contains(groups, g) })
	}
	near := func(agent *saysov1.Caller) bool {
		return agent.GetUser() == "" || agent.GetUser() == person || peer(agent)
	}
	theirs := func(a *saysov1.Answer) bool { return ident.Person(a.GetBy()) == person }
	return func(r *saysov1.Record) bool {
		switch d, e := r.GetDecision(), r.GetEvent(); {
		case d != nil:
			return near(d.GetCaller()) || slices.ContainsFunc(d.GetAnswers(), theirs)
		case e.GetKind() == saysov1.EventKind_EVENT_KIND_PAUSE || e.GetKind() == saysov1.EventKind_EVENT_KIND_GRANT:
			// The caller is a person here, and a person with no user is not everybody's.
			return ident.Person(e.GetCaller()) == person || peer(e.GetCaller())
		default:
			return near(e.GetCaller())
		}
	}
}
