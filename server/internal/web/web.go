// Package web is the HTTP port: its routes, the checks that keep other sites' pages out, and browser sign-in.
package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// Config holds what the port serves, and to whom.
type Config struct {
	// URL is where people reach the port.
	URL *url.URL
	// Loopback says that only this machine can reach it.
	Loopback bool
	// AllowHosts are the port's other names. AllowOrigins are the other sites whose pages may call the API.
	AllowHosts, AllowOrigins []string
	// ClientCerts says that everything but health and metrics takes a client certificate.
	ClientCerts bool

	Tokens *auth.Tokens
	// OIDC is nil if there is no identity provider.
	OIDC *OIDC
	// Ready returns why the server should get no requests, or nil.
	Ready func() error

	API, Metrics, Dashboard http.Handler
	// Adapters are further handlers, by their [http.ServeMux] patterns.
	Adapters map[string]http.Handler
	Logger   *slog.Logger
}

type site struct {
	Config
	mux *http.ServeMux
}

// New returns the port's handler.
func New(cfg Config) (http.Handler, error) {
	s := &site{Config: cfg, mux: http.NewServeMux()}
	s.AllowOrigins = nil
	for _, origin := range cfg.AllowOrigins {
		u, err := ParseOrigin(origin)
		if err != nil {
			return nil, fmt.Errorf("--allow-origin: %w", err)
		}
		s.AllowOrigins = append(s.AllowOrigins, u.String())
	}
	for pattern, handler := range s.routes() {
		s.mux.Handle(pattern, handler)
	}
	for pattern, handler := range cfg.Adapters {
		if err := s.mount(pattern, handler); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *site) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"/":                       s.Dashboard,
		"GET /healthz":            http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }),
		"GET /readyz":             http.HandlerFunc(s.ready),
		"GET /metrics":            s.Metrics,
		"GET /auth/methods":       http.HandlerFunc(s.methods),
		"POST /auth/session":      http.HandlerFunc(s.signIn),
		"DELETE /auth/session":    http.HandlerFunc(s.signOut),
		"GET /auth/oidc":          http.HandlerFunc(s.startOIDC),
		"GET /auth/oidc/callback": http.HandlerFunc(s.finishOIDC),
	}
}

// mount turns the mux's panic at a bad or taken pattern into an error.
func (s *site) mount(pattern string, handler http.Handler) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("cannot serve a handler at %q: %v", pattern, p)
		}
	}()
	s.mux.Handle(pattern, http.MaxBytesHandler(handler, api.MaxRequest))
	return nil
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := s.admit(r); err != nil {
		api.WriteError(w, err)
		return
	}
	if strings.HasPrefix(r.URL.Path, "/auth/") {
		w.Header().Set("Cache-Control", "no-store")
	}
	if !api.IsMethod(r.URL.Path) {
		s.mux.ServeHTTP(w, r)
		return
	}
	if s.share(w, r) {
		return
	}
	if secret := s.browserSecret(r); secret != "" && r.Header.Get("Authorization") == "" {
		r.Header.Set("Authorization", "Bearer "+secret)
	}
	s.API.ServeHTTP(w, r)
}

func (s *site) admit(r *http.Request) error {
	probe := r.URL.Path == "/healthz" || r.URL.Path == "/readyz"
	scrape := r.URL.Path == "/metrics"
	switch {
	case probe, scrape && !s.Loopback: // probes and scrapers come by whatever name the platform gives them
		return nil
	case s.ClientCerts && !scrape && (r.TLS == nil || len(r.TLS.VerifiedChains) == 0):
		return fault.Unauthenticated.Errorf("this server takes only clients with a certificate: show one")
	}
	if err := s.checkHost(r); err != nil {
		return err
	}
	return s.checkOrigin(r)
}

func (s *site) ready(w http.ResponseWriter, _ *http.Request) {
	if err := s.Ready(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
