package api

import (
	"context"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

type approvalService struct {
	saysov1.UnimplementedApprovalServiceServer
	api *API
}

func (s approvalService) List(ctx context.Context, req *saysov1.ApprovalServiceListRequest) (*saysov1.ApprovalServiceListResponse, error) {
	return s.api.cfg.Approvals.List(ctx, tokenOf(ctx), req)
}

func (s approvalService) Get(ctx context.Context, req *saysov1.ApprovalServiceGetRequest) (*saysov1.ApprovalServiceGetResponse, error) {
	return s.api.cfg.Approvals.Get(ctx, tokenOf(ctx), req)
}

func (s approvalService) Watch(req *saysov1.ApprovalServiceWatchRequest, stream saysov1.ApprovalService_WatchServer) error {
	ctx := stream.Context()
	if err := s.api.cfg.Approvals.Watch(ctx, tokenOf(ctx), req, stream.Send); err != nil {
		return err
	}
	return errDraining // a watch has no end of its own
}

func (s approvalService) Hold(ctx context.Context, req *saysov1.HoldRequest) (*saysov1.HoldResponse, error) {
	return s.api.cfg.Approvals.Hold(ctx, tokenOf(ctx), req)
}

func (s approvalService) Resolve(ctx context.Context, req *saysov1.ResolveRequest) (*saysov1.ResolveResponse, error) {
	return s.api.cfg.Approvals.Resolve(ctx, tokenOf(ctx), req)
}

func (s approvalService) ListGrants(ctx context.Context, req *saysov1.ListGrantsRequest) (*saysov1.ListGrantsResponse, error) {
	return s.api.cfg.Approvals.ListGrants(ctx, tokenOf(ctx), req)
}

func (s approvalService) RevokeGrant(ctx context.Context, req *saysov1.RevokeGrantRequest) (*saysov1.RevokeGrantResponse, error) {
	return s.api.cfg.Approvals.RevokeGrant(ctx, tokenOf(ctx), req)
}

func (s approvalService) Pause(ctx context.Context, req *saysov1.PauseRequest) (*saysov1.PauseResponse, error) {
	return s.api.cfg.Gate.Pause(ctx, tokenOf(ctx), req)
}
