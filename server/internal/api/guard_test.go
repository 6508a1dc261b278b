package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/metrics"
)

// bare returns an API with no logic behind it, and the context of a request by its admin.
func bare(tb testing.TB, cfg Config) (*API, context.Context) {
	tb.Helper()
	secret := auth.NewSecret()
	tokens, err := auth.New(auth.Config{AdminSecret: secret})
	if err != nil {
		tb.Fatal(err)
	}
	cfg.Tokens, cfg.Metrics, cfg.Logger, cfg.MaxInFlight = tokens, metrics.New(), slog.New(slog.DiscardHandler), MaxRequest
	a, err := New(cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(a.GRPC.Stop)
	return a, metadata.NewIncomingContext(tb.Context(), metadata.Pairs("authorization", "Bearer "+secret))
}

func succeed(*request) error { return nil }

func TestErrorsBecomeCodes(t *testing.T) {
	a, ctx := bare(t, Config{})
	g := a.guard("sayso.v1.GateService", "CheckCall")
	for err, want := range map[error]codes.Code{
		fault.Invalid.Errorf("x"):                                         codes.InvalidArgument,
		fault.TooLarge.Errorf("x"):                                        codes.ResourceExhausted,
		fault.NotFound.Errorf("x"):                                        codes.NotFound,
		fault.Unauthenticated.Errorf("x"):                                 codes.Unauthenticated,
		fault.Forbidden.Errorf("x"):                                       codes.PermissionDenied,
		fault.Settled.Errorf("x"):                                         codes.FailedPrecondition,
		fmt.Errorf("internal step: %w", fault.Stale.Errorf("x")):          codes.Aborted,
		fault.Trimmed:                                                     codes.OutOfRange,
		errors.New("dial tcp internal:6379"):                              codes.Unavailable,
		fmt.Errorf("reading internal:6379: %w", context.DeadlineExceeded): codes.Unavailable,
	} {
		got := status.Convert(g.serve(ctx, func(*request) error { return err }))
		if got.Code() != want || strings.Contains(got.Message(), "internal") {
			t.Errorf("%v became %v, want %v with no inner detail", err, got, want)
		}
	}
}

func TestAPanicEndsOnlyItsRequest(t *testing.T) {
	a, ctx := bare(t, Config{})
	err := a.guard("sayso.v1.GateService", "CheckCall").serve(ctx, func(r *request) (err error) {
		if r.held, err = a.budget.reserve(r, MaxRequest); err != nil {
			return err
		}
		panic("the call's own text")
	})
	if status.Code(err) != codes.Internal || strings.Contains(err.Error(), "own text") || a.budget.used.Load() != 0 {
		t.Errorf("got %v, with %d bytes still held", err, a.budget.used.Load())
	}
}

func TestAMethodWithNoEntryAdmitsNobody(t *testing.T) {
	a, ctx := bare(t, Config{})
	if err := a.guard("sayso.v1.GateService", "New").serve(ctx, succeed); status.Code(err) != codes.PermissionDenied {
		t.Errorf("got %v", err)
	}
}

func TestLargeRequestsQueueAndSmallOnesPass(t *testing.T) {
	a, ctx := bare(t, Config{})
	share, err := a.budget.reserve(ctx, MaxRequest)
	if err != nil {
		t.Fatal(err)
	}
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	if _, err := a.budget.reserve(impatient, smallRequest); err != nil {
		t.Errorf("a small request: %v", err)
	}
	queued := make(chan error)
	go func() {
		_, err := a.budget.reserve(ctx, MaxRequest)
		queued <- err
	}()
	if a.budget.free.TryAcquire(1) {
		t.Error("there is room past the bound")
	}
	a.budget.release(share)
	if err := <-queued; err != nil || a.budget.used.Load() != MaxRequest {
		t.Errorf("the queued request got %v, and %d bytes are held", err, a.budget.used.Load())
	}
}

func TestRatesArePerToken(t *testing.T) {
	a, ctx := bare(t, Config{RateLimit: 1e-6, RateBurst: 2})
	one, session, two := &saysov1.Token{Id: "1"}, &saysov1.Token{Id: "s", Issuer: "1", SessionId: "s"}, &saysov1.Token{Id: "2", Issuer: "1"}
	var got []codes.Code
	for _, token := range []*saysov1.Token{one, session, one, session, two} {
		got = append(got, status.Code(a.rates.take(token)))
	}
	for g := a.guard("sayso.v1.GateService", "CheckCall"); len(got) < 8; {
		got = append(got, status.Code(g.serve(ctx, succeed)))
	}
	if want := "[OK OK ResourceExhausted ResourceExhausted OK OK OK ResourceExhausted]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestApproversSeeWhatIsNearThem(t *testing.T) {
	stranger := &saysov1.Caller{Name: "codex", User: "approver-2"}
	decided := func(by *saysov1.Caller, answers ...*saysov1.Answer) *saysov1.Record {
		return &saysov1.Record{Entry: &saysov1.Record_Decision{Decision: &saysov1.Decision{Caller: by, Answers: answers}}}
	}
	event := func(kind saysov1.EventKind, by *saysov1.Caller) *saysov1.Record {
		return &saysov1.Record{Entry: &saysov1.Record_Event{Event: &saysov1.Event{Kind: kind, Caller: by}}}
	}
	visible := visibleTo(&saysov1.Token{Role: approver, Caller: &saysov1.Caller{Name: "approver-1", Groups: []string{"sre"}}})
	for record, want := range map[*saysov1.Record]bool{
		decided(&saysov1.Caller{Name: "codex", User: "approver-1"}):                 true,
		decided(&saysov1.Caller{Name: "ci"}):                                        true,
		decided(&saysov1.Caller{User: "approver-2", Groups: []string{"sre"}}):       true,
		decided(stranger, &saysov1.Answer{By: &saysov1.Caller{User: "approver-1"}}): true,
		decided(stranger): false,
		decided(&saysov1.Caller{Name: "approver-1", User: "approver-2"}):               false,
		event(saysov1.EventKind_EVENT_KIND_TOLD, stranger):                             false,
		event(saysov1.EventKind_EVENT_KIND_TOLD, &saysov1.Caller{Name: "ci"}):          true,
		event(saysov1.EventKind_EVENT_KIND_GRANT, &saysov1.Caller{Name: "admin"}):      false,
		event(saysov1.EventKind_EVENT_KIND_GRANT, &saysov1.Caller{Name: "approver-1"}): true,
	} {
		if visible(record) != want {
			t.Errorf("%v: want visible = %v", record, want)
		}
	}
}

func BenchmarkGuard(b *testing.B) {
	a, ctx := bare(b, Config{})
	g := a.guard("sayso.v1.GateService", "CheckCall")
	b.ReportAllocs()
	for b.Loop() {
		if err := g.serve(ctx, succeed); err != nil {
			b.Fatal(err)
		}
	}
}
