package api

import (
	"context"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/version"
	"github.com/sayso-gate/sayso/server/internal/auth"
)

type tokenService struct {
	saysov1.UnimplementedTokenServiceServer
	api *API
}

func (s tokenService) Create(ctx context.Context, req *saysov1.CreateRequest) (*saysov1.CreateResponse, error) {
	resp, err := s.api.cfg.Tokens.Create(ctx, tokenOf(ctx), req)
	if err == nil {
		s.log(ctx, "minted a token", resp.GetToken())
	}
	return resp, err
}

func (s tokenService) List(ctx context.Context, req *saysov1.TokenServiceListRequest) (*saysov1.TokenServiceListResponse, error) {
	return s.api.cfg.Tokens.List(ctx, tokenOf(ctx), req)
}

func (s tokenService) Revoke(ctx context.Context, req *saysov1.RevokeRequest) (*saysov1.RevokeResponse, error) {
	resp, err := s.api.cfg.Tokens.Revoke(ctx, tokenOf(ctx), req)
	if err == nil {
		s.log(ctx, "revoked a token", resp.GetToken())
	}
	return resp, err
}

func (s tokenService) Whoami(ctx context.Context, _ *saysov1.WhoamiRequest) (*saysov1.WhoamiResponse, error) {
	return &saysov1.WhoamiResponse{Token: tokenOf(ctx), Version: version.String(), HttpUrl: s.api.cfg.URL}, nil
}

func (s tokenService) CreateSignIn(ctx context.Context, _ *saysov1.CreateSignInRequest) (*saysov1.CreateSignInResponse, error) {
	code, err := s.api.cfg.Tokens.CreateCode(ctx, tokenOf(ctx))
	return &saysov1.CreateSignInResponse{Url: auth.SignInLink(s.api.cfg.URL, code)}, err
}

func (s tokenService) log(ctx context.Context, what string, token *saysov1.Token) {
	s.api.cfg.Logger.Info(what, "token_id", token.GetId(), "role", auth.RoleName(token.GetRole()),
		"name", token.GetCaller().GetName(), "user", token.GetCaller().GetUser(), "by", tokenOf(ctx).GetId())
}
