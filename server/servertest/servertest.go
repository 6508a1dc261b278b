// Package servertest starts a real sayso server for a test, on a scratch store and on free ports,
// so that code which asks the gate needs no mock.
//
//	srv := servertest.Start(t, servertest.Options{Policy: map[string]string{"team.rego": rules}})
//	client, err := sayso.Dial(sayso.Config{Addr: srv.Addr, Token: srv.Agent("ci")})
package servertest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server"
)

// patience is how long a step may take on a busy machine.
const patience = time.Minute

// Options says what kind of server to start. The zero value gives the shipped packs on the embedded store.
type Options struct {
	// Policy holds the files of a policy folder, by their slash-separated names.
	Policy map[string]string
	// RedisURL uses that Redis. Servers that are given the same one are replicas.
	RedisURL string
	// Configure may change any setting before each start.
	Configure func(*server.Config)
}

// Server is a running server. It stops when the test ends, and logs to the test's output.
type Server struct {
	// Addr is the gRPC address, and URL the address of the dashboard and of the JSON API.
	Addr, URL string
	// AdminToken is the secret of the first admin token.
	AdminToken string
	// PolicyDir is the folder that holds [Options.Policy], if there is any. The server reloads it when it changes.
	PolicyDir string

	tb        testing.TB
	cfg       server.Config
	configure func(*server.Config)

	mu      sync.Mutex
	running *server.Server
	stop    func() error
}

// Start starts a server, or fails the test.
func Start(tb testing.TB, opts Options) *Server {
	tb.Helper()
	s := &Server{tb: tb, configure: opts.Configure, cfg: server.Config{
		GRPCAddr:   "127.0.0.1:0",
		HTTPAddr:   "127.0.0.1:0",
		DataDir:    tb.TempDir(),
		RedisURL:   opts.RedisURL,
		AdminToken: server.NewAdminToken(),
		Logger:     slog.New(slog.NewTextHandler(tb.Output(), nil)),
	}}
	if opts.Policy != nil {
		s.PolicyDir = tb.TempDir()
		s.cfg.Policy = s.PolicyDir
	}
	for name, text := range opts.Policy {
		path := filepath.Join(s.PolicyDir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
	tb.Cleanup(s.Stop)
	cfg := s.start()
	s.Addr, s.URL, s.AdminToken = s.running.GRPCAddr(), s.running.URL(), cfg.AdminToken
	return s
}

func (s *Server) start() server.Config {
	s.tb.Helper()
	cfg := s.cfg
	if s.configure != nil {
		s.configure(&cfg)
	}
	srv, err := server.New(s.tb.Context(), cfg)
	// Between a stop and a restart, another connection may borrow one of the ports for a while.
	for deadline := time.Now().Add(patience); errors.Is(err, syscall.EADDRINUSE) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
		srv, err = server.New(s.tb.Context(), cfg)
	}
	if err != nil {
		s.tb.Fatalf("starting sayso: %v", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- srv.Serve(ctx) }()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.cfg.GRPCAddr, s.cfg.HTTPAddr = srv.GRPCAddr(), srv.HTTPAddr()
	s.running, s.stop = srv, func() error { cancel(); return <-done }
	return cfg
}

// Stop drains and stops the server, as SIGTERM would. It does nothing to a stopped one.
func (s *Server) Stop() {
	s.mu.Lock()
	stop := s.stop
	s.stop = nil
	s.mu.Unlock()
	if stop == nil {
		return
	}
	if err := stop(); err != nil {
		s.tb.Errorf("stopping sayso: %v", err)
	}
}

// Restart stops the server if it runs, and starts it on the same ports and store.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	s.start()
}

// Agent mints an agent token with no user.
func (s *Server) Agent(name string, groups ...string) string {
	s.tb.Helper()
	return s.Token(saysov1.Role_ROLE_AGENT, &saysov1.Caller{Name: name, Groups: groups})
}

// Approver mints the token of a person, whose name is also their user.
func (s *Server) Approver(name string, groups ...string) string {
	s.tb.Helper()
	return s.Token(saysov1.Role_ROLE_APPROVER, &saysov1.Caller{Name: name, User: name, Groups: groups})
}

// Token mints a token of any role, and returns its secret.
func (s *Server) Token(role saysov1.Role, caller *saysov1.Caller) string {
	s.tb.Helper()
	return s.Mint(&saysov1.CreateRequest{Role: role, Caller: caller}).GetSecret()
}

// Mint mints any token, such as a trusted or a short-lived one.
func (s *Server) Mint(req *saysov1.CreateRequest) *saysov1.CreateResponse {
	s.tb.Helper()
	s.mu.Lock()
	dial := s.running.Dial
	s.mu.Unlock()
	conn := s.dial(s.AdminToken, grpc.WithContextDialer(dial)) // in process, so that it works under TLS too
	defer conn.Close()
	ctx, cancel := context.WithTimeout(s.tb.Context(), patience)
	defer cancel()
	resp, err := saysov1.NewTokenServiceClient(conn).Create(ctx, req)
	if err != nil {
		s.tb.Fatalf("minting a token: %v", err)
	}
	return resp
}

// Conn returns a connection for the generated clients, which presents the token, if there is one, on every call.
// It is in plain text unless the options say otherwise, and closes when the test ends.
func (s *Server) Conn(token string, opts ...grpc.DialOption) *grpc.ClientConn {
	s.tb.Helper()
	conn := s.dial(token, opts...)
	s.tb.Cleanup(func() { _ = conn.Close() }) // the test may have closed it
	return conn
}

func (s *Server) dial(token string, opts ...grpc.DialOption) *grpc.ClientConn {
	s.tb.Helper()
	conn, err := grpc.NewClient("passthrough:///"+s.Addr, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithPerRPCCredentials(bearer(token)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64 << 20)),
	}, opts...)...)
	if err != nil {
		s.tb.Fatal(err)
	}
	return conn
}

type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return nil, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
