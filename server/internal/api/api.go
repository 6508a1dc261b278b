// Package api serves sayso's services over gRPC and as JSON. Its handlers decide nothing: a request is authenticated,
// checked against the role table and the limits, and handed to the logic, whose errors become status codes in one place.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/auth"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/gate"
	"github.com/sayso-gate/sayso/server/internal/metrics"
	"github.com/sayso-gate/sayso/server/internal/reload"
)

// Config holds the logic that the API serves, and its limits.
type Config struct {
	Gate      *gate.Gate
	Approvals *approval.Desk
	Decisions *decision.Log
	Tokens    *auth.Tokens
	Policy    *reload.Policy
	// Self and Now are what the gate tells the rules of itself and of the time, so that Explain can tell them the same.
	Self policy.Gate
	Now  func() time.Time
	// URL is where people reach the dashboard.
	URL string

	// MaxInFlight bounds the bytes of large requests. It is at least [MaxRequest].
	MaxInFlight int64
	// RateLimit is the requests a second that one token may make, and zero means any number. RateBurst may come at once.
	RateLimit float64
	RateBurst int

	Logger  *slog.Logger
	Metrics *metrics.Metrics
	// Tracer is nil when tracing is off.
	Tracer trace.Tracer
}

// API is the services behind their two transports.
type API struct {
	// GRPC serves gRPC, with health and reflection. TLS is for its listeners to add.
	GRPC *grpc.Server
	// JSON serves the paths for which [IsMethod] is true.
	JSON http.Handler

	cfg      Config
	health   *health.Server
	budget   budget
	rates    rates
	studying chan struct{}
	draining context.Context
	drain    context.CancelFunc

	logRefusal, logFailure rate.Sometimes
}

// New returns an API that is not ready yet. The caller stops its GRPC server.
func New(cfg Config) (*API, error) {
	a := &API{
		cfg:        cfg,
		health:     health.NewServer(),
		budget:     budget{free: semaphore.NewWeighted(cfg.MaxInFlight)},
		rates:      rates{limit: rate.Limit(cfg.RateLimit), burst: cfg.RateBurst, buckets: map[string]*rate.Limiter{}},
		studying:   make(chan struct{}, 1),
		logRefusal: rate.Sometimes{First: 20, Interval: time.Second},
		logFailure: rate.Sometimes{First: 20, Interval: time.Second},
	}
	a.draining, a.drain = context.WithCancel(context.Background())
	cfg.Metrics.Gauge("request_bytes_in_flight", "Bytes of large requests that are being read, judged or kept waiting.",
		func() float64 { return float64(a.budget.used.Load()) })

	// JSON gets a server of its own, because a graceful stop cuts requests that came through net/http short.
	transcoded := grpc.NewServer(grpc.MaxRecvMsgSize(MaxRequest))
	a.register(transcoded)
	var err error
	if a.JSON, err = newJSONAPI(a, transcoded); err != nil {
		return nil, err
	}

	a.GRPC = grpc.NewServer(
		grpc.MaxRecvMsgSize(MaxRequest),
		grpc.MaxHeaderListSize(64<<10),
		grpc.ConnectionTimeout(10*time.Second),
		// Workers keep their grown stacks from call to call. Static windows spare the pings that measure
		// the link, and bound what a request can send before it is admitted.
		grpc.NumStreamWorkers(64),
		grpc.StaticStreamWindowSize(2*smallRequest),
		grpc.StaticConnWindowSize(4<<20),
		// Calls wait for minutes in silence, so both sides ping.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute, Timeout: 20 * time.Second}),
	)
	a.register(a.GRPC)
	healthpb.RegisterHealthServer(guarded{a.GRPC, a}, a.health)
	reflection.Register(guarded{a.GRPC, a})
	a.SetReady(false)
	return a, nil
}

func (a *API) register(server *grpc.Server) {
	s := guarded{server, a}
	saysov1.RegisterGateServiceServer(s, gateService{api: a})
	saysov1.RegisterApprovalServiceServer(s, approvalService{api: a})
	saysov1.RegisterDecisionServiceServer(s, decisionService{api: a})
	saysov1.RegisterPolicyServiceServer(s, policyService{api: a})
	saysov1.RegisterTokenServiceServer(s, tokenService{api: a})
}

// SetReady sets what the health service says, of the server and of each service.
func (a *API) SetReady(ready bool) {
	state := healthpb.HealthCheckResponse_NOT_SERVING
	if ready {
		state = healthpb.HealthCheckResponse_SERVING
	}
	a.health.SetServingStatus("", state)
	for name := range a.GRPC.GetServiceInfo() {
		a.health.SetServingStatus(name, state)
	}
}

// Drain ends every wait and watch with Unavailable, and answers later requests the same, so that callers move on.
func (a *API) Drain() { a.drain() }

// Retire makes the health service say for good that the server is not serving. Requests are still answered.
func (a *API) Retire() { a.health.Shutdown() }
