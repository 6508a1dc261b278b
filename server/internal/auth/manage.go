package auth

import (
	"context"
	"errors"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// List returns a page of live tokens: all of them for an admin, and for others those that they minted.
// The tokens of single sessions are left out.
func (t *Tokens) List(ctx context.Context, by *saysov1.Token, req *saysov1.TokenServiceListRequest) (*saysov1.TokenServiceListResponse, error) {
	resp := new(saysov1.TokenServiceListResponse)
	index := indexIssuer + by.GetId()
	if by.GetRole() == saysov1.Role_ROLE_ADMIN {
		index = indexAll
		if req.GetPage() == "" && t.admin != nil {
			resp.Tokens = append(resp.Tokens, t.admin.token)
		}
	}
	records, next, err := t.scan(ctx, index, req.GetPage())
	if err != nil {
		return nil, err
	}
	resp.NextPage = next
	now := t.store.Now()
	for _, r := range records {
		if !r.expired(now) {
			resp.Tokens = append(resp.Tokens, r.token)
		}
	}
	return resp, nil
}

// Revoke ends a token, with its browser sessions and the tokens of its sessions. An admin may end any;
// others their own and those that they minted.
func (t *Tokens) Revoke(ctx context.Context, by *saysov1.Token, req *saysov1.RevokeRequest) (*saysov1.RevokeResponse, error) {
	id, admin := req.GetId(), by.GetRole() == saysov1.Role_ROLE_ADMIN
	if admin && t.admin != nil && id == t.admin.token.GetId() {
		return nil, fault.Invalid.Errorf("the first admin token is a setting of the server: change SAYSO_ADMIN_TOKEN and restart")
	}
	if idOf(id) != "" {
		return nil, fault.Invalid.Errorf("that is a token's secret: give its id, %s", idOf(id))
	}
	r, err := t.read(ctx, id)
	if err != nil && !errors.Is(err, errUnknown) {
		return nil, err
	}
	if err != nil || r.Kind != kindToken || r.expired(t.store.Now()) ||
		!admin && id != by.GetId() && r.token.GetIssuer() != by.GetId() {
		return nil, fault.NotFound.Errorf("you have no live token with that id: see `sayso token list`")
	}
	if err := t.announce(ctx, removal(id)); err != nil {
		return nil, storeAway(err)
	}
	return &saysov1.RevokeResponse{Token: r.token}, nil
}

func removal(id string) store.Put { return store.Put{Key: keyPrefix + id, Version: store.Any} }
