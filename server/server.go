// Package server is the sayso service: the gate, its approvals and its record, behind a gRPC port and an HTTP port.
//
//	srv, err := server.New(ctx, server.Config{DataDir: dir, AdminToken: token})
//	if err != nil {
//		return err
//	}
//	return srv.Serve(ctx)
//
// Tests can start one with package servertest.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/test/bufconn"

	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/api"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/backup"
	"github.com/sayso-gate/sayso/server/internal/certs"
	"github.com/sayso-gate/sayso/server/internal/dashboard"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/gate"
	"github.com/sayso-gate/sayso/server/internal/metrics"
	"github.com/sayso-gate/sayso/server/internal/reload"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
	"github.com/sayso-gate/sayso/server/internal/web"
)

// Server is one replica.
type Server struct {
	cfg Config
	url *url.URL

	certs                      *certs.Source // nil without TLS
	grpcListener, httpListener net.Listener
	inProcess                  *bufconn.Listener

	store  store.Store
	policy *reload.Policy
	tokens *auth.Tokens
	api    *api.API
	http   *http.Server
	// loops run in the background for as long as the server serves.
	loops []func(context.Context)

	storeUp, stopping atomic.Bool
}

// New opens the store and both ports, loads the policy, and returns a server that has not answered anybody yet.
// ctx bounds only that. Call [Server.Serve] once, which also releases what New took.
func New(ctx context.Context, cfg Config) (*Server, error) {
	cfg, err := cfg.complete()
	if err != nil {
		return nil, err
	}
	s := &Server{cfg: cfg, inProcess: bufconn.Listen(64 << 10)}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

func (s *Server) open(ctx context.Context) (err error) {
	if s.store, err = openStore(ctx, s.cfg); err != nil {
		return err
	}
	if err := backup.CheckWhole(ctx, s.store); err != nil {
		return err
	}
	if err := s.listen(ctx); err != nil {
		return err
	}
	if s.policy, err = reload.Load(s.cfg.Policy, s.cfg.Mode, s.cfg.Logger); err != nil {
		return err
	}
	return s.assemble(ctx)
}

func openStore(ctx context.Context, cfg Config) (st store.Store, err error) {
	if cfg.RedisURL != "" {
		st, err = redis.Open(ctx, redis.Config{URL: cfg.RedisURL, Durable: cfg.Durable, Retention: cfg.RetentionBytes, Logger: cfg.Logger})
	} else {
		st, err = sqlite.Open(ctx, sqlite.Config{Dir: cfg.DataDir, Durable: cfg.Durable})
	}
	if err != nil {
		return nil, err
	}
	return st, nil
}

// assemble builds the logic above the store, and the two transports above the logic.
func (s *Server) assemble(ctx context.Context) (err error) {
	cfg := s.cfg
	s.tokens, err = auth.New(auth.Config{Store: s.store, AdminSecret: cfg.AdminToken, AdminUser: cfg.AdminUser, Open: cfg.OIDC.Issuer != ""})
	if err != nil {
		return err
	}
	self := s.self()
	decisions := decision.New(decision.Config{Store: s.store, Logger: cfg.Logger, MaxBytes: cfg.RetentionBytes, MaxAge: cfg.RetentionAge})
	approvals := approval.New(approval.Config{
		Store:      s.store,
		Feed:       feed.New(s.store, store.Approvals),
		Policy:     s.policy.Current,
		Gate:       self,
		People:     s.people,
		Timeout:    cfg.ApprovalTimeout,
		MaxPending: cfg.MaxPending,
		Log:        cfg.Logger,
	})
	s.loops = []func(context.Context){s.watchStore, s.tokens.Run, s.policy.Run, decisions.Run, approvals.Run}
	if err := s.addChannels(ctx, approvals); err != nil {
		return err
	}

	measures := s.measure(approvals)
	services := api.Config{
		Gate: gate.New(gate.Config{
			Store:           s.store,
			Policy:          s.policy.Current,
			Approvals:       approvals,
			Self:            self,
			Preset:          cfg.Mode.Preset,
			CheckToken:      s.tokens.Check,
			NoPause:         cfg.NoPause,
			MaxWaitingBytes: cfg.MaxInFlight / 2,
			Log:             cfg.Logger,
		}),
		Approvals:   approvals,
		Decisions:   decisions,
		Tokens:      s.tokens,
		Policy:      s.policy,
		Self:        self,
		Now:         s.store.Now,
		URL:         s.URL(),
		MaxInFlight: cfg.MaxInFlight,
		RateLimit:   cfg.RateLimit,
		RateBurst:   cfg.RateBurst,
		Logger:      cfg.Logger,
		Metrics:     measures,
	}
	if cfg.TracerProvider != nil {
		services.Tracer = cfg.TracerProvider.Tracer("github.com/sayso-gate/sayso/server")
	}
	if s.api, err = api.New(services); err != nil {
		return err
	}
	site, err := web.New(web.Config{
		URL:          s.url,
		Loopback:     tcpAddr(s.httpListener).IP.IsLoopback(),
		AllowHosts:   cfg.AllowHosts,
		AllowOrigins: cfg.AllowOrigins,
		ClientCerts:  cfg.TLS.ClientCAFile != "",
		Tokens:       s.tokens,
		OIDC:         cfg.OIDC.signIn(),
		Ready:        s.ready,
		API:          s.api.JSON,
		Metrics:      measures.Handler(),
		Dashboard:    dashboard.Handler(),
		Adapters:     cfg.Handlers,
		Logger:       cfg.Logger,
	})
	s.http = &http.Server{ // with no write timeout, which would cut waits and watches
		Handler:           site,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(cfg.Logger.Handler(), slog.LevelWarn),
	}
	return err
}

// self tells the rules where the gate lives, so that they can keep agents away from it.
func (s *Server) self() policy.Gate {
	self := policy.Gate{Ports: []int{tcpAddr(s.grpcListener).Port, tcpAddr(s.httpListener).Port}}
	own := []string{s.cfg.DataDir, s.cfg.Policy, s.cfg.TLS.CertFile, s.cfg.TLS.KeyFile, s.cfg.TLS.ClientCAFile}
	for _, path := range append(own, s.cfg.ProtectedPaths...) {
		abs, err := filepath.Abs(path)
		if path == "" || err != nil {
			continue
		}
		self.Paths = append(self.Paths, abs)
		if target, err := filepath.EvalSymlinks(abs); err == nil {
			self.Paths = append(self.Paths, target)
		}
	}
	slices.Sort(self.Paths)
	self.Paths = slices.Compact(self.Paths)
	return self
}

func (s *Server) measure(approvals *approval.Desk) *metrics.Metrics {
	m := metrics.New()
	m.Flag("store_up", "Whether the store can be written to.", s.storeUp.Load)
	m.Flag("policy_load_failed", "Whether the latest edit of the policy failed to load.", func() bool { return s.policy.State().Problems != nil })
	m.Flag("observe_mode", "Whether any caller's verdicts are recorded but not enforced.", s.Observing)
	m.Gauge("policy_loaded_timestamp_seconds", "When the running policy was loaded.", func() float64 { return float64(s.policy.State().Loaded.Unix()) })
	m.Gauge("approvals_pending", "Open approvals, on all replicas together.", func() float64 { return float64(approvals.Pending()) })
	if s.certs != nil {
		m.Gauge("tls_expiry_timestamp_seconds", "When the server's certificate expires.", func() float64 { return float64(s.certs.Expires().Unix()) })
	}
	return m
}

// GRPCAddr returns the address at which this machine reaches the gRPC port.
func (s *Server) GRPCAddr() string { return reachable(s.grpcListener) }

// HTTPAddr returns the address at which this machine reaches the HTTP port.
func (s *Server) HTTPAddr() string { return reachable(s.httpListener) }

// URL returns the address of the dashboard and of the JSON API.
func (s *Server) URL() string { return s.url.String() }

// Observing reports whether any caller's verdicts are recorded but not enforced.
func (s *Server) Observing() bool { return s.policy.Current().Observing() }

// SignInLink returns a link that signs one browser in as [Config.AdminToken], within 10 minutes.
func (s *Server) SignInLink(ctx context.Context) (string, error) {
	if s.tokens.Admin() == nil {
		return "", errors.New("a sign-in link needs an admin token")
	}
	code, err := s.tokens.CreateCode(ctx, s.tokens.Admin())
	if err != nil {
		return "", err
	}
	return auth.SignInLink(s.URL(), code), nil
}

// Dial connects to the gRPC services from within the process, with no TLS; requests still need their tokens.
// It ignores the address, and fits [google.golang.org/grpc.WithContextDialer].
func (s *Server) Dial(ctx context.Context, _ string) (net.Conn, error) {
	return s.inProcess.DialContext(ctx)
}
