package api

import (
	"context"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

const defaultSessionTTL = 24 * time.Hour

type gateService struct {
	saysov1.UnimplementedGateServiceServer
	api *API
}

func (s gateService) CheckCall(ctx context.Context, req *saysov1.CheckCallRequest) (*saysov1.CheckCallResponse, error) {
	start := time.Now()
	resp, err := s.api.cfg.Gate.CheckCall(ctx, tokenOf(ctx), req)
	if err == nil {
		s.api.decided(ctx, resp.GetDecision(), start)
	}
	return resp, err
}

func (s gateService) CheckResult(ctx context.Context, req *saysov1.CheckResultRequest) (*saysov1.CheckResultResponse, error) {
	start := time.Now()
	resp, err := s.api.cfg.Gate.CheckResult(ctx, tokenOf(ctx), req)
	if err == nil {
		s.api.decided(ctx, resp.GetDecision(), start)
	}
	return resp, err
}

func (s gateService) Cancel(ctx context.Context, req *saysov1.CancelRequest) (*saysov1.CancelResponse, error) {
	return s.api.cfg.Gate.Cancel(ctx, tokenOf(ctx), req)
}

func (s gateService) CollectNotes(ctx context.Context, req *saysov1.CollectNotesRequest) (*saysov1.CollectNotesResponse, error) {
	return s.api.cfg.Gate.CollectNotes(ctx, tokenOf(ctx), req)
}

func (s gateService) OpenSession(ctx context.Context, req *saysov1.OpenSessionRequest) (*saysov1.OpenSessionResponse, error) {
	token, ttl := tokenOf(ctx), defaultSessionTTL
	if token.GetSessionId() != "" {
		return nil, fault.Forbidden.Errorf("a session's token cannot open a session: use the agent's own token")
	}
	if req.GetTtl() != nil {
		if ttl = req.GetTtl().AsDuration(); ttl <= 0 {
			return nil, fault.Invalid.Errorf("a session's ttl must be positive: leave it out for %v", defaultSessionTTL)
		}
	}
	resp, err := s.api.cfg.Gate.OpenSession(ctx, token, req)
	if err != nil {
		return nil, err
	}
	resp.Token, err = s.api.cfg.Tokens.CreateForSession(ctx, token, resp.GetSessionId(), ttl)
	return resp, err
}

func (s gateService) CloseSession(ctx context.Context, req *saysov1.CloseSessionRequest) (*saysov1.CloseSessionResponse, error) {
	token := tokenOf(ctx)
	if token.GetSessionId() != "" {
		req.SessionId = token.GetSessionId()
	}
	resp, err := s.api.cfg.Gate.CloseSession(ctx, token, req)
	if err != nil {
		return nil, err
	}
	return resp, s.api.cfg.Tokens.RevokeSession(ctx, token.GetCaller(), req.GetSessionId())
}
