// Package auth mints, checks and revokes credentials. The identity of a request is its [saysov1.Token].
//
// The store holds only hashes of secrets. A replica keeps what it has read in memory, so that checking a token costs
// no round trip. Every revocation also rewrites one item, the epoch, which each replica polls: when it changes, the
// replica forgets everything and reads again what is still in use.
package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"strings"
	"sync/atomic"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// MinAdminSecret is the least length of a first admin token.
const MinAdminSecret = 32

var (
	errMissing = fault.Unauthenticated.Errorf("no token was sent: set SAYSO_TOKEN, or send the header Authorization: Bearer TOKEN")
	errUnknown = fault.Unauthenticated.Errorf("the token is wrong, expired or revoked: make a new one with `sayso token create`")
)

// Config holds what [Tokens] needs.
type Config struct {
	Store store.Store
	// AdminSecret is the first admin token, which is never stored. Empty means that there is none.
	AdminSecret string
	// AdminUser is the person that the first admin token belongs to, if any.
	AdminUser string
	// Open says that people may answer who hold no token yet, as through OIDC or a chat channel.
	Open bool
}

// Tokens is the server's register of credentials. It is safe for concurrent use.
// The tokens that it returns are shared, and must not be changed.
type Tokens struct {
	store store.Store
	open  bool
	admin *record // nil if there is no first admin token
	cache atomic.Pointer[cache]
}

// New returns a register. Revocations on other replicas are noticed only while [Tokens.Run] runs.
func New(cfg Config) (*Tokens, error) {
	t := &Tokens{store: cfg.Store, open: cfg.Open}
	t.forget()
	if cfg.AdminSecret == "" {
		return t, nil
	}
	if len(cfg.AdminSecret) < MinAdminSecret {
		return nil, fmt.Errorf("the admin token has %d characters and needs %d or more: make one with `openssl rand -hex 32`",
			len(cfg.AdminSecret), MinAdminSecret)
	}
	hash := sha256.Sum256([]byte(cfg.AdminSecret))
	// The id follows the secret, so that a new secret ends the browser sessions of the old one.
	id := sha256.Sum256(hash[:])
	t.admin = &record{Kind: kindToken, Hash: hash[:], token: &saysov1.Token{
		Id:     "first-" + hex.EncodeToString(id[:4]),
		Role:   saysov1.Role_ROLE_ADMIN,
		Caller: &saysov1.Caller{Name: "admin", User: cfg.AdminUser},
	}}
	return t, nil
}

// Admin returns the first admin token, or nil.
func (t *Tokens) Admin() *saysov1.Token {
	if t.admin == nil {
		return nil
	}
	return t.admin.token
}

// Authenticate returns the token that a secret stands for. A browser session stands for the token that signed in.
func (t *Tokens) Authenticate(ctx context.Context, secret string) (*saysov1.Token, error) {
	if secret == "" {
		return nil, errMissing
	}
	var buf [128]byte // keeps the copy off the heap
	hash := sha256.Sum256(append(buf[:0], secret...))
	if t.admin != nil && subtle.ConstantTimeCompare(hash[:], t.admin.Hash) == 1 {
		return t.admin.token, nil
	}
	r, err := t.lookup(ctx, idOf(secret))
	if err != nil {
		return nil, err
	}
	if r.Kind == kindCode || subtle.ConstantTimeCompare(hash[:], r.Hash) != 1 {
		return nil, errUnknown
	}
	return t.identify(ctx, r)
}

// Check returns nil if the token is still good, and an error of kind [fault.Unauthenticated] if it has expired or been
// revoked since it was authenticated.
func (t *Tokens) Check(ctx context.Context, token *saysov1.Token) error {
	r, err := t.lookup(ctx, token.GetId())
	if err != nil {
		return err
	}
	_, err = t.identify(ctx, r)
	return err
}

// identify returns whom a record stands for, if both it and the token that it depends on are alive.
func (t *Tokens) identify(ctx context.Context, r *record) (*saysov1.Token, error) {
	now := t.store.Now()
	if r.expired(now) {
		return nil, errUnknown
	}
	if r.Parent == "" {
		return r.token, nil
	}
	parent, err := t.lookup(ctx, r.Parent)
	if err != nil {
		return nil, err
	}
	if parent.expired(now) || parent.born() != r.ParentBorn {
		return nil, errUnknown
	}
	if r.token != nil {
		return r.token, nil
	}
	return parent.token, nil
}

// Bearer returns the secret in the value of an Authorization header, or "".
func Bearer(header string) string {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(header), " ")
	if !strings.EqualFold(scheme, "bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// RoleName returns a role as people write it, such as "approver".
func RoleName(role saysov1.Role) string {
	return strings.ToLower(strings.TrimPrefix(role.String(), "ROLE_"))
}
