// Package redistest starts real Redis servers for tests: single, behind Sentinel, or as a Cluster.
// Each listens on loopback, keeps its files in a temporary folder, and ends with its test.
package redistest

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// Server is one redis-server process. Its methods are for the test's own goroutine.
type Server struct {
	// Addr is its host and port, and URL is what `sayso serve --redis` takes.
	Addr, URL string
	// Client talks to it.
	Client *redis.Client

	tb      testing.TB
	dir     string
	args    []string
	process *os.Process
	exited  chan struct{}
}

// Start starts a server with these arguments, such as "--appendonly", "yes". By default it saves nothing.
func Start(tb testing.TB, args ...string) *Server {
	tb.Helper()
	return start(tb, "save \"\"\nrepl-diskless-sync-delay 0\n", args...)
}

func start(tb testing.TB, config string, args ...string) *Server {
	tb.Helper()
	program := testenv.Program(tb, "redis-server", "install Redis 6.2 or later")
	s := &Server{tb: tb}
	// Another process may take the port before Redis does.
	for range 5 {
		port := FreePort(tb)
		s.dir, s.Addr = tb.TempDir(), "127.0.0.1:"+port
		tb.Cleanup(s.Kill)
		s.URL = "redis://" + s.Addr
		s.Client = redis.NewClient(&redis.Options{Addr: s.Addr, MaxRetries: -1, DialerRetries: 1, Protocol: 2, ReadTimeout: testenv.Patience})
		file := filepath.Join(s.dir, "redis.conf")
		if err := os.WriteFile(file, []byte("bind 127.0.0.1\nlogfile redis.log\nport "+port+"\n"+config), 0o600); err != nil {
			tb.Fatal(err)
		}
		s.args = append([]string{program, file}, args...)
		if s.launch() {
			tb.Cleanup(func() { _ = s.Client.Close() })
			return s
		}
		_ = s.Client.Close()
	}
	tb.Fatalf("redis-server does not start:\n%s", s.Log())
	return nil
}

// launch starts the process, and reports whether it came up.
func (s *Server) launch() bool {
	s.tb.Helper()
	cmd := exec.Command(s.args[0], s.args[1:]...)
	cmd.Dir = s.dir
	if err := cmd.Start(); err != nil {
		s.tb.Fatal(err)
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	up := false
	testenv.Eventually(s.tb, "redis-server to start", func() bool {
		select {
		case <-exited:
			return true
		default:
		}
		// The log is read first, so that nothing is sent to a stranger who holds the port.
		log := s.Log()
		_, mine, _ := strings.Cut(log, "pid="+strconv.Itoa(cmd.Process.Pid)+",")
		up = strings.Contains(mine, "eady to accept connections") || strings.Contains(mine, "+monitor")
		return up
	})
	return up
}

// Log returns what the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "redis.log"))
	return string(log)
}

// Kill ends the server as kill -9 does.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Kill()
		<-s.exited
		s.process = nil
	}
}

// Restart kills the server if it is running, and starts it again on the same port and files.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Kill()
	// The port may be in use for a moment, as the local end of somebody's connection.
	testenv.Eventually(s.tb, "redis-server to start again", s.launch)
}

// Do runs a command, and fails the test if Redis refuses it.
func (s *Server) Do(args ...any) any {
	s.tb.Helper()
	var reply any
	var err error
	// Connections from before a restart fail once each.
	testenv.Eventually(s.tb, "Redis to answer", func() bool {
		reply, err = s.Client.Do(context.Background(), args...).Result()
		_, answered := errors.AsType[redis.Error](err)
		return err == nil || answered
	})
	if err != nil {
		s.tb.Fatalf("%v: %v", args, err)
	}
	return reply
}

// Info returns one field of INFO, or "" if the server does not answer.
func (s *Server) Info(field string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_, rest, _ := strings.Cut(s.Client.Info(ctx).Val(), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// FreePort returns a port of loopback that was free a moment ago.
func FreePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
