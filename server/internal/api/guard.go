package api

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/metrics"
)

// recheckInterval is how often the token of an open stream is checked again.
const recheckInterval = time.Second

// guarded registers services with a [guard] around each method. Interceptors would not do: they run only after
// the request has been read, and a stranger's request must not be read at all.
type guarded struct {
	*grpc.Server
	api *API
}

func (s guarded) RegisterService(desc *grpc.ServiceDesc, impl any) {
	d := *desc
	d.Methods, d.Streams = slices.Clone(d.Methods), slices.Clone(d.Streams)
	for i, m := range d.Methods {
		d.Methods[i].Handler = s.api.guard(d.ServiceName, m.MethodName).unary(m.Handler)
	}
	for i, m := range d.Streams {
		d.Streams[i].Handler = s.api.guard(d.ServiceName, m.StreamName).stream(m.Handler, m.ClientStreams)
	}
	s.Server.RegisterService(&d, impl)
}

// guard is what every request of one method passes through.
type guard struct {
	api    *API
	method string
	access access
	counts metrics.Method
}

func (a *API) guard(service, method string) *guard {
	name := "/" + service + "/" + method
	return &guard{api: a, method: name, access: accessTo(name), counts: a.cfg.Metrics.Method(name)}
}

// request is the context of one request.
type request struct {
	context.Context
	cancel context.CancelCauseFunc
	token  *saysov1.Token
	// held is the request's share of the bytes in flight.
	held int64
}

type requestKey struct{}

func (r *request) Value(key any) any {
	if key == (requestKey{}) {
		return r
	}
	return r.Context.Value(key)
}

// tokenOf returns who makes the request.
func tokenOf(ctx context.Context) *saysov1.Token { return ctx.Value(requestKey{}).(*request).token }

func (g *guard) unary(handler grpc.MethodHandler) grpc.MethodHandler {
	return func(impl any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (resp any, err error) {
		err = g.serve(ctx, func(r *request) (err error) {
			resp, err = handler(impl, r, func(m any) error { return g.api.receive(r, m, decode) }, nil)
			return err
		})
		return resp, err
	}
}

func (g *guard) stream(handler grpc.StreamHandler, clientStreams bool) grpc.StreamHandler {
	return func(impl any, ss grpc.ServerStream) error {
		return g.serve(ss.Context(), func(r *request) error {
			if !g.access.public {
				go g.recheck(r)
			}
			return handler(impl, &guardedStream{ServerStream: ss, api: g.api, request: r, clientStreams: clientStreams})
		})
	}
}

// serve admits a request, runs it, and accounts for it whichever way it ends.
func (g *guard) serve(ctx context.Context, run func(*request) error) (err error) {
	g.counts.Begin()
	ctx, span := g.api.startSpan(ctx, g.method)
	r := new(request)
	r.Context, r.cancel = context.WithCancelCause(ctx)
	unhook := context.AfterFunc(g.api.draining, func() { r.cancel(errDraining) })
	defer func() {
		if p := recover(); p != nil {
			g.api.cfg.Logger.Error("a handler panicked", "method", g.method, "panic", p, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "the server failed on this request: see its log")
		} else if err != nil {
			err = g.failed(r, err)
		}
		unhook()
		r.cancel(nil)
		g.api.budget.release(r.held)
		g.counts.End(status.Code(err))
		endSpan(span, r.token, err)
	}()
	if err := g.admit(r); err != nil {
		return err
	}
	return run(r)
}

func (g *guard) admit(r *request) (err error) {
	if g.api.draining.Err() != nil {
		return errDraining
	}
	if g.access.public {
		return nil
	}
	if r.token, err = g.api.cfg.Tokens.Authenticate(r, secretOf(r)); err != nil {
		return err
	}
	if err := g.access.permit(g.method, r.token); err != nil {
		return err
	}
	return g.api.rates.take(r.token)
}

func secretOf(ctx context.Context) string {
	values := metadata.ValueFromIncomingContext(ctx, "authorization")
	if len(values) != 1 {
		return ""
	}
	return auth.Bearer(values[0])
}

// recheck ends a stream once its token has expired or been revoked.
func (g *guard) recheck(r *request) {
	secret := secretOf(r)
	tick := time.NewTicker(recheckInterval)
	defer tick.Stop()
	for {
		select {
		case <-r.Done():
			return
		case <-tick.C:
		}
		switch token, err := g.api.cfg.Tokens.Authenticate(r, secret); {
		case errors.Is(err, fault.Unauthenticated):
			r.cancel(err)
		case err == nil && (token.GetRole() != r.token.GetRole() ||
			!slices.Equal(token.GetCaller().GetGroups(), r.token.GetCaller().GetGroups())):
			r.cancel(fault.Unavailable.Errorf("your role or groups have changed: watch again"))
		}
	}
}

// failed logs what an operator needs to hear of, and returns the status for the caller.
func (g *guard) failed(r *request, err error) error {
	s := statusOf(r, err)
	switch code := s.Code(); {
	case r.Err() != nil:
	case code == codes.Unavailable && !errors.Is(err, errDraining):
		g.api.logFailure.Do(func() { g.api.cfg.Logger.Error("a request failed", "method", g.method, "error", err) })
	case code == codes.Unauthenticated || code == codes.PermissionDenied || code == codes.ResourceExhausted:
		g.api.logRefused(r, g.method, r.token, s.Message())
	}
	return s.Err()
}

type guardedStream struct {
	grpc.ServerStream
	api           *API
	request       *request
	clientStreams bool
}

func (s *guardedStream) Context() context.Context { return s.request }

func (s *guardedStream) RecvMsg(m any) error {
	if s.clientStreams {
		return s.ServerStream.RecvMsg(m)
	}
	return s.api.receive(s.request, m, s.ServerStream.RecvMsg)
}
