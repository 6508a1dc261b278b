package auth

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// CreateForSession mints an agent token for one session of by's agent. It is never trusted, and it ends with by.
func (t *Tokens) CreateForSession(ctx context.Context, by *saysov1.Token, session string, ttl time.Duration) (secret string, err error) {
	now := t.store.Now()
	r := &record{token: &saysov1.Token{
		Role:      saysov1.Role_ROLE_AGENT,
		Caller:    by.GetCaller(),
		Created:   timestamppb.New(now),
		Expires:   earlier(timestamppb.New(now.Add(ttl)), by.GetExpires()),
		SessionId: session,
		Issuer:    by.GetId(),
	}}
	r.dependOn(by)
	return t.mint(ctx, r, sessionIndex(by.GetCaller(), session))
}

// RevokeSession ends the tokens that were minted for one session of an agent.
func (t *Tokens) RevokeSession(ctx context.Context, agent *saysov1.Caller, session string) error {
	records, err := t.scanAll(ctx, sessionIndex(agent, session))
	if err != nil || len(records) == 0 {
		return err
	}
	var puts []store.Put
	for _, r := range records {
		puts = append(puts, removal(r.token.GetId()))
	}
	if err := t.announce(ctx, puts...); err != nil {
		return storeAway(err)
	}
	return nil
}

func sessionIndex(agent *saysov1.Caller, session string) string {
	return indexSession + digest(agent.GetName(), agent.GetUser(), session)
}

// digest names a list of words, of which only the last may hold a NUL.
func digest(words ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:12])
}
