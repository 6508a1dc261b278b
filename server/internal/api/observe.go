package api

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	otelcodes "go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// startSpan starts a request's span under the caller's own, if it sent one. With tracing off, the span is nil.
// Spans hold ids and outcomes, never the text of a call.
func (a *API) startSpan(ctx context.Context, method string) (context.Context, trace.Span) {
	if a.cfg.Tracer == nil {
		return ctx, nil
	}
	var propagator propagation.TraceContext
	carrier := propagation.MapCarrier{}
	for _, key := range propagator.Fields() {
		if values := metadata.ValueFromIncomingContext(ctx, key); len(values) > 0 {
			carrier[key] = values[0]
		}
	}
	return a.cfg.Tracer.Start(propagator.Extract(ctx, carrier), method[1:],
		trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("rpc.system.name", "grpc"), attribute.String("rpc.method", method[1:])))
}

func endSpan(span trace.Span, token *saysov1.Token, err error) {
	if span == nil {
		return
	}
	code := status.Code(err).String()
	span.SetAttributes(attribute.String("rpc.response.status_code", code), attribute.String("sayso.token.id", token.GetId()))
	if err != nil {
		span.SetStatus(otelcodes.Error, code)
	}
	span.End()
}

// decided puts a decision in the metrics and in the request's span.
func (a *API) decided(ctx context.Context, d *saysov1.Decision, start time.Time) {
	a.cfg.Metrics.Decided(d, time.Since(start))
	if a.cfg.Tracer == nil {
		return
	}
	var rules []string
	for _, reason := range d.GetReasons() {
		rules = append(rules, reason.GetRule())
	}
	trace.SpanFromContext(ctx).SetAttributes(
		attribute.String("sayso.decision.id", d.GetId()),
		attribute.String("sayso.verdict", d.GetVerdict().String()),
		attribute.String("sayso.decided_by", d.GetDecidedBy().String()),
		attribute.String("sayso.approval.id", d.GetApprovalId()),
		attribute.String("sayso.policy.revision", d.GetPolicyRevision()),
		attribute.StringSlice("sayso.rules", rules))
}

// logRefused notes a request that was turned away. A flood of them is thinned out; the metrics count them all.
func (a *API) logRefused(ctx context.Context, method string, token *saysov1.Token, why string) {
	a.logRefusal.Do(func() {
		var from string
		if p, ok := peer.FromContext(ctx); ok {
			from = p.Addr.String()
		}
		a.cfg.Logger.Warn("refused a request", "method", method, "from", from, "token_id", token.GetId(), "why", why)
	})
}
