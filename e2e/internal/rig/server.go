package rig

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// Options says what kind of server to start. The zero value gives the shipped packs on the embedded store.
type Options struct {
	// Redis is the URL of a Redis to use. Servers that are given the same one are replicas.
	Redis string
	// Policy holds the files of a policy folder, by their slash-separated names.
	Policy map[string]string
	// Args are further arguments of `sayso serve`, and Env further variables. "SAYSO_ADMIN_TOKEN=" starts it with none.
	Args, Env []string
}

// EachStore runs a subtest for the embedded store and one for a Redis of its own.
func EachStore(t *testing.T, test func(t *testing.T, opts Options)) {
	t.Run("sqlite", func(t *testing.T) { test(t, Options{}) })
	t.Run("redis", func(t *testing.T) { test(t, Options{Redis: redistest.Start(t).URL}) })
}

// adminToken is shared by all the servers of a test process, as it would be by replicas.
var adminToken = rand.Text() + rand.Text()

var listening = regexp.MustCompile(`msg=listening grpc=(\S+) http=(\S+) url=(\S+) `)

// Server is a `sayso serve` process. It is killed when the test ends, and its output is shown if the test failed.
type Server struct {
	// Addr is the gRPC address, and URL the address of the dashboard and of the JSON API.
	Addr, URL string
	// AdminToken is the first admin token.
	AdminToken string
	// DataDir and PolicyDir are what --data and --policy name. PolicyDir is empty without [Options.Policy].
	DataDir, PolicyDir string
	// Shell is the one that the server runs in.
	Shell Shell

	tb       testing.TB
	args     []string
	httpAddr string
	output   lockedBuffer
	cmd      *exec.Cmd
	exited   chan struct{}
}

// Start starts a server on free ports and waits until it listens.
func Start(tb testing.TB, opts Options) *Server {
	tb.Helper()
	s := &Server{tb: tb, AdminToken: adminToken, DataDir: tb.TempDir()}
	s.Shell = NewShell(tb).With("SAYSO_ADMIN_TOKEN=" + adminToken).With(opts.Env...)
	s.args = []string{"--data", s.DataDir}
	if opts.Redis != "" {
		s.args = []string{"--redis", opts.Redis}
	}
	if opts.Policy != nil {
		s.PolicyDir = tb.TempDir()
		s.args = append(s.args, "--policy", s.PolicyDir)
	}
	for name, text := range opts.Policy {
		path := filepath.Join(s.PolicyDir, filepath.FromSlash(name))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
	s.args = append(s.args, opts.Args...)
	tb.Cleanup(func() {
		s.Kill()
		if tb.Failed() {
			tb.Logf("the output of sayso serve on %s:\n%s", s.Addr, s.Output())
		}
	})
	found := s.launch("127.0.0.1:0", "127.0.0.1:0")
	s.Addr, s.httpAddr, s.URL = found[1], found[2], found[3]
	return s
}

// launch starts the process and returns the match of [listening].
func (s *Server) launch(grpcAddr, httpAddr string) (found []string) {
	s.tb.Helper()
	Bin(s.tb, "sayso")
	for deadline := time.Now().Add(testenv.Patience); ; time.Sleep(100 * time.Millisecond) {
		seen := len(s.Output())
		cmd := s.Shell.Command(context.Background(), "sayso", append([]string{"serve", "--grpc", grpcAddr, "--http", httpAddr}, s.args...)...)
		cmd.Stdout, cmd.Stderr = &s.output, &s.output
		if err := cmd.Start(); err != nil {
			s.tb.Fatal(err)
		}
		exited := make(chan struct{})
		s.cmd, s.exited = cmd, exited
		go func() {
			_ = cmd.Wait() // the exit code is in cmd.ProcessState
			close(exited)
		}()
		testenv.Eventually(s.tb, "sayso serve to listen", func() bool {
			found = listening.FindStringSubmatch(s.Output()[seen:])
			return found != nil || !s.Running()
		})
		if found != nil {
			return found
		}
		// While the server was down, another connection may have borrowed one of its ports.
		if !strings.Contains(s.Output()[seen:], "address already in use") || time.Now().After(deadline) {
			s.tb.Fatal("sayso serve did not start")
		}
	}
}

// Running reports whether the process is alive.
func (s *Server) Running() bool {
	select {
	case <-s.exited:
		return false
	default:
		return s.cmd != nil
	}
}

// PID returns the id of the latest process.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Kill ends the process as kill -9 does, and waits for it. It does nothing to a stopped server.
func (s *Server) Kill() { s.end(syscall.SIGKILL) }

// Stop sends SIGTERM, waits, and fails the test unless the server exits cleanly.
func (s *Server) Stop() {
	s.tb.Helper()
	if s.end(syscall.SIGTERM) && !s.cmd.ProcessState.Success() {
		s.tb.Errorf("after SIGTERM, sayso serve ended with %v", s.cmd.ProcessState)
	}
}

func (s *Server) end(signal os.Signal) (wasRunning bool) {
	if !s.Running() {
		return false
	}
	_ = s.cmd.Process.Signal(signal) // it may just have exited
	select {
	case <-s.exited:
	case <-time.After(testenv.Patience):
		s.tb.Errorf("sayso serve outlived the signal %q", signal)
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
	return true
}

// Restart kills the server if it runs, and starts it on the same ports and store.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Kill()
	s.launch(s.Addr, s.httpAddr)
}

// Output returns all that the server has printed, across restarts.
func (s *Server) Output() string { return s.output.String() }

// As returns a shell whose commands reach this server with a token.
func (s *Server) As(token string) Shell {
	return s.Shell.With("SAYSO_ADMIN_TOKEN=", "SAYSO_ADDR="+s.Addr, "SAYSO_TOKEN="+token)
}

// Token mints a token with `sayso token create`. flags are further ones, such as "--group", "sre".
func (s *Server) Token(role, name string, flags ...string) string {
	s.tb.Helper()
	return s.As(s.AdminToken).Sayso(append([]string{"token", "create", "--role", role, "--name", name}, flags...)...)
}

// Client returns the SDK's client with a token. It closes when the test ends.
func (s *Server) Client(token string) *sayso.Client {
	s.tb.Helper()
	client, err := sayso.Dial(sayso.Config{Addr: s.Addr, Token: token})
	if err != nil {
		s.tb.Fatal(err)
	}
	s.tb.Cleanup(func() { _ = client.Close() }) // the test may have closed it
	return client
}

// Conn returns a connection for the generated clients, which presents the token on every call.
func (s *Server) Conn(token string) grpc.ClientConnInterface {
	s.tb.Helper()
	return s.Client(token).Conn()
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
