// Package link is how a bridge process talks to its platform and to the gate, and outlasts the faults of both.
package link

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
)

// Client follows no redirect, which could carry a credential elsewhere.
var Client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// ParseURL reads a platform's address. Its error does not quote the text, which may hold a credential.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("give an http:// or https:// URL with no credential or query in it")
	}
	return u, nil
}

// Cause returns an HTTP client's error without the URL that it quotes, whose query may hold a token.
func Cause(err error) error {
	if quoting, is := errors.AsType[*url.Error](err); is {
		return quoting.Err
	}
	return err
}

// Serve answers on l until ctx ends, which also ends every request's context. It returns once all handlers have,
// those of WebSocket connections too.
func Serve(ctx context.Context, l net.Listener, handler http.Handler, log *slog.Logger) error {
	ctx, cancel := context.WithCancel(ctx)
	var handlers sync.RWMutex
	srv := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handlers.RLock()
			defer handlers.RUnlock()
			handler.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	context.AfterFunc(ctx, func() { _ = srv.Close() }) // Its error is the listener's, which is of no more use.
	err := srv.Serve(l)
	cancel()
	handlers.Lock()
	defer handlers.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// Spare returns how much of a platform's time limit may go on deciding, so that the answer still arrives within it.
func Spare(limit time.Duration) time.Duration { return limit - min(limit/10, 3*time.Second) }

// ErrResumes is the cause of a cancellation that leaves an approval pending, for the next start of the bridge.
var ErrResumes = errors.New("the bridge is stopping")

// Check asks the gate about a call that a platform holds until ctx's deadline. It keeps asking a gate that is away
// for that long. If ctx is cancelled, it withdraws the call's approval.
func Check(ctx context.Context, gate *sayso.Client, call sayso.Call, opts sayso.Options) sayso.Decision {
	if opts.RequestID == "" {
		opts.RequestID = sayso.NewRequestID()
	}
	for pause := (Backoff{Max: time.Second}); ; {
		d := gate.CheckCall(ctx, call, opts)
		if status.Code(d.Err) == codes.Unavailable && pause.Wait(ctx, 0) {
			continue
		}
		if d.Err != nil && !errors.Is(context.Cause(ctx), ErrResumes) {
			gate.Abandon(ctx, sayso.Withdrawal{Call: &call, OnBehalfOf: opts.OnBehalfOf})
		}
		return d
	}
}

// A Backoff is a pause that doubles, from 50 milliseconds up to Max.
type Backoff struct {
	Max  time.Duration
	last time.Duration
}

// Wait pauses for the next step, and for atLeast in any case. It reports false if ctx ended first.
func (b *Backoff) Wait(ctx context.Context, atLeast time.Duration) bool {
	b.last = min(max(2*b.last, 50*time.Millisecond), b.Max)
	select {
	case <-time.After(max(b.last/2+rand.N(b.last/2), atLeast)):
		return true
	case <-ctx.Done():
		return false
	}
}

// Reset starts the pauses short again.
func (b *Backoff) Reset() { b.last = 0 }
