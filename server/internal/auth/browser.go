package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	// CodeLifetime is how long a sign-in code can be used.
	CodeLifetime = 10 * time.Minute

	browserLifetime = 30 * 24 * time.Hour
	oidcPrefix      = "oidc-"
)

var errCode = fault.Unauthenticated.Errorf("this sign-in link has been used or has expired: get a new one with `sayso open`")

// BrowserSession is a secret in two halves. Browsers send a cookie to every port of its host, so any other server
// on localhost, an agent's included, could collect it. The key stays in the page's own storage, which they cannot read.
// [Tokens.Authenticate] takes Cookie+Key.
type BrowserSession struct {
	Cookie  string
	Key     string
	Expires time.Time
}

// SignIn starts a browser session that stands for a token.
func (t *Tokens) SignIn(ctx context.Context, token *saysov1.Token) (BrowserSession, error) {
	if err := mayBrowse(token); err != nil {
		return BrowserSession{}, err
	}
	expires := earlier(timestamppb.New(t.store.Now().Add(browserLifetime)), token.GetExpires()).AsTime()
	s := BrowserSession{Cookie: NewSecret(), Key: rand.Text(), Expires: expires}
	return s, t.derive(ctx, kindBrowser, token, s.Cookie+s.Key, expires)
}

// SignOut ends the browser session with this secret, if there is one.
func (t *Tokens) SignOut(ctx context.Context, secret string) error {
	if _, err := t.find(ctx, kindBrowser, secret); errors.Is(err, errUnknown) {
		return nil
	} else if err != nil {
		return err
	}
	if err := t.announce(ctx, removal(idOf(secret))); err != nil {
		return storeAway(err)
	}
	return nil
}

// CreateCode returns a code that [Tokens.Redeem] turns back into the token, once.
func (t *Tokens) CreateCode(ctx context.Context, token *saysov1.Token) (string, error) {
	if err := mayBrowse(token); err != nil {
		return "", err
	}
	code := NewSecret()
	return code, t.derive(ctx, kindCode, token, code, t.store.Now().Add(CodeLifetime))
}

// SignInLink returns the dashboard's address with a code in its fragment, which browsers send to no server or log.
func SignInLink(base, code string) string { return base + "/#signin=" + code }

// Redeem spends a sign-in code.
func (t *Tokens) Redeem(ctx context.Context, code string) (*saysov1.Token, error) {
	r, err := t.find(ctx, kindCode, code)
	if errors.Is(err, errUnknown) {
		return nil, errCode
	} else if err != nil {
		return nil, err
	}
	_, err = t.store.Write(ctx, store.Write{Puts: []store.Put{{Key: keyPrefix + idOf(code), Version: r.version}}})
	if errors.Is(err, store.ErrConflict) {
		return nil, errCode
	} else if err != nil {
		return nil, storeAway(err)
	}
	t.forget() // the code may be newer than what is known of its token
	token, err := t.identify(ctx, r)
	if errors.Is(err, errUnknown) {
		return nil, errCode
	}
	return token, err
}

// Admit gives a token with no secret to a person whom an identity provider vouches for. The same subject always
// gets the same id, so a new sign-in updates the role and groups of their earlier sessions, and one revocation ends all.
func (t *Tokens) Admit(ctx context.Context, issuer, subject string, role saysov1.Role, person *saysov1.Caller, ttl time.Duration) (*saysov1.Token, error) {
	if err := validateCaller(person); err != nil {
		return nil, err
	}
	now := t.store.Now()
	r := &record{Kind: kindToken, Expires: now.Add(ttl), version: store.Any, token: &saysov1.Token{
		Id:      oidcPrefix + digest(issuer, subject),
		Role:    role,
		Caller:  person,
		Created: timestamppb.New(now),
		Expires: timestamppb.New(now.Add(ttl)),
	}}
	switch old, err := t.read(ctx, r.token.GetId()); {
	case err == nil && !old.expired(now):
		r.token.Created, r.version = old.token.GetCreated(), old.version
	case err != nil && !errors.Is(err, errUnknown):
		return nil, err
	}
	indexes := []string{indexAll}
	if isPerson(r.token) {
		indexes = append(indexes, indexPeople)
	}
	put, err := r.put(r.token.GetId(), indexes...)
	if err != nil {
		return nil, err
	}
	if err := t.announce(ctx, put); errors.Is(err, store.ErrConflict) {
		return nil, fault.Stale.Errorf("your access changed while you signed in: try again")
	} else if err != nil {
		return nil, storeAway(err)
	}
	return r.token, nil
}

func mayBrowse(token *saysov1.Token) error {
	if !isPerson(token) && token.GetRole() != saysov1.Role_ROLE_VIEWER {
		return fault.Forbidden.Errorf("a token with the role %s cannot sign in: use an approver, viewer or admin token", RoleName(token.GetRole()))
	}
	return nil
}

// derive stores a credential that stands for its parent.
func (t *Tokens) derive(ctx context.Context, k kind, parent *saysov1.Token, secret string, expires time.Time) error {
	r := &record{Kind: k, Expires: expires}
	r.dependOn(parent)
	r.setSecret(secret)
	put, err := r.put(idOf(secret))
	if err != nil {
		return err
	}
	if _, err := t.store.Write(ctx, store.Write{Puts: []store.Put{put}}); err != nil {
		return storeAway(err)
	}
	return nil
}

// find reads the record of one kind that has this secret.
func (t *Tokens) find(ctx context.Context, k kind, secret string) (*record, error) {
	r, err := t.read(ctx, idOf(secret))
	if err != nil {
		return nil, err
	}
	if hash := sha256.Sum256([]byte(secret)); r.Kind != k || subtle.ConstantTimeCompare(hash[:], r.Hash) != 1 {
		return nil, errUnknown
	}
	return r, nil
}
