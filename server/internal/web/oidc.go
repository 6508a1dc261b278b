package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

const (
	callbackPath    = "/auth/oidc/callback"
	providerTimeout = 15 * time.Second
)

// OIDC signs people in through an identity provider, by the authorization code flow with PKCE.
// The flow's state is in a cookie, so any replica can finish what another began.
type OIDC struct {
	Issuer, ClientID, ClientSecret string
	Scopes                         []string
	Claims                         Claims
	// Lifetime is how long a sign-in lasts.
	Lifetime time.Duration

	provider atomic.Pointer[oidc.Provider]
}

// discover finds the provider at first use, so that the gate starts even while the provider is down.
func (o *OIDC) discover(ctx context.Context, base *url.URL) (*oidc.Provider, *oauth2.Config, error) {
	provider := o.provider.Load()
	if provider == nil {
		var err error
		if provider, err = oidc.NewProvider(oidc.ClientContext(ctx, &http.Client{Timeout: providerTimeout}), o.Issuer); err != nil {
			return nil, nil, fmt.Errorf("finding the identity provider: %w", err)
		}
		o.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID:     o.ClientID,
		ClientSecret: o.ClientSecret,
		Endpoint:     provider.Endpoint(),
		RedirectURL:  base.String() + callbackPath,
		Scopes:       o.Scopes,
	}, nil
}

var errNoOIDC = fault.NotFound.Errorf("this server has no identity provider: sign in with a token")

// flowCookie holds the state, the nonce and the PKCE verifier. It is Lax, because it must come back with the provider's redirect.
func (s *site) flowCookie(r *http.Request) *http.Cookie {
	cookie := s.cookie(r, "oidc")
	cookie.Path, cookie.SameSite = callbackPath, http.SameSiteLaxMode
	return cookie
}

func (s *site) startOIDC(w http.ResponseWriter, r *http.Request) {
	if s.OIDC == nil {
		api.WriteError(w, errNoOIDC)
		return
	}
	if !strings.EqualFold(r.Host, s.URL.Host) && !r.URL.Query().Has("moved") {
		// The provider sends people back to the server's own URL, so the cookie must be set there.
		http.Redirect(w, r, s.URL.String()+"/auth/oidc?moved", http.StatusSeeOther)
		return
	}
	_, client, err := s.OIDC.discover(r.Context(), s.URL)
	if err != nil {
		s.failOIDC(w, r, err)
		return
	}
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	cookie := s.flowCookie(r)
	cookie.Value, cookie.MaxAge = state+"."+nonce+"."+verifier, int(auth.CodeLifetime.Seconds())
	http.SetCookie(w, cookie)
	http.Redirect(w, r, client.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
}

func (s *site) finishOIDC(w http.ResponseWriter, r *http.Request) {
	if s.OIDC == nil {
		api.WriteError(w, errNoOIDC)
		return
	}
	spent := s.flowCookie(r)
	spent.MaxAge = -1
	http.SetCookie(w, spent)
	code, err := s.admitOIDC(r)
	if err != nil {
		s.failOIDC(w, r, err)
		return
	}
	http.Redirect(w, r, auth.SignInLink(s.URL.String(), code), http.StatusSeeOther)
}

// admitOIDC turns the provider's answer into a sign-in code of our own.
func (s *site) admitOIDC(r *http.Request) (code string, err error) {
	var flow []string
	if cookie, err := r.Cookie(s.flowCookie(r).Name); err == nil {
		flow = strings.Split(cookie.Value, ".")
	}
	query := r.URL.Query()
	if len(flow) != 3 || flow[0] == "" || subtle.ConstantTimeCompare([]byte(flow[0]), []byte(query.Get("state"))) != 1 {
		return "", fault.Unauthenticated.Errorf("this sign-in did not start in this browser, or took too long: try again")
	}
	if refusal := query.Get("error"); refusal != "" {
		return "", fault.Forbidden.Errorf("the identity provider refused the sign-in: %.60q", refusal)
	}
	ctx, cancel := context.WithTimeout(r.Context(), providerTimeout)
	defer cancel()
	subject, claims, err := s.OIDC.exchange(ctx, s.URL, query.Get("code"), flow[1], flow[2])
	if err != nil {
		return "", err
	}
	role, person, err := s.OIDC.Claims.identify(claims)
	if err != nil {
		return "", err
	}
	token, err := s.Tokens.Admit(ctx, s.OIDC.Issuer, subject, role, person, s.OIDC.Lifetime)
	if err != nil {
		return "", err
	}
	return s.Tokens.CreateCode(ctx, token)
}

// exchange spends the provider's code and returns what it says of the person.
func (o *OIDC) exchange(ctx context.Context, base *url.URL, code, nonce, verifier string) (subject string, claims map[string]any, err error) {
	provider, client, err := o.discover(ctx, base)
	if err != nil {
		return "", nil, err
	}
	grant, err := client.Exchange(ctx, code, oauth2.VerifierOption(verifier))
	if err != nil {
		return "", nil, fmt.Errorf("exchanging the code: %w", err)
	}
	raw, _ := grant.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: o.ClientID}).Verify(ctx, raw)
	if err != nil {
		return "", nil, fmt.Errorf("verifying the ID token: %w", err)
	}
	if id.Nonce != nonce {
		return "", nil, errors.New("the ID token belongs to another sign-in")
	}
	if err := id.Claims(&claims); err != nil {
		return "", nil, fmt.Errorf("reading the ID token: %w", err)
	}
	if o.Claims.complete(claims) || provider.UserInfoEndpoint() == "" {
		return id.Subject, claims, nil
	}
	// Some providers keep the ID token small, and give the rest on request.
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(grant))
	if err != nil {
		return "", nil, fmt.Errorf("asking for the person's claims: %w", err)
	}
	if info.Subject != id.Subject {
		return "", nil, errors.New("the provider's claims are about another person")
	}
	return id.Subject, claims, info.Claims(&claims)
}

// failOIDC sends the browser to the sign-in page with the reason. The provider's own words stay in the log.
func (s *site) failOIDC(w http.ResponseWriter, r *http.Request, err error) {
	s.Logger.Warn("a sign-in through OIDC failed", "from", r.RemoteAddr, "error", err)
	text := "the identity provider could not be reached, or its answer did not verify: see the server's log"
	if f, ok := errors.AsType[*fault.Error](err); ok {
		text = f.Text
	}
	http.Redirect(w, r, s.URL.String()+"/#error="+strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), http.StatusSeeOther)
}
