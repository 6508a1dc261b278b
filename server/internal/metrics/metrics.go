// Package metrics holds the server's Prometheus metrics. Every label takes its values from the API's own methods
// and enums, never from a request, so the number of series is bounded.
package metrics

import (
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/codes"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/version"
)

const namespace = "sayso"

// Metrics is one server's registry.
type Metrics struct {
	registry   *prometheus.Registry
	requests   *prometheus.CounterVec
	inFlight   *prometheus.GaugeVec
	decisions  *prometheus.CounterVec
	unrecorded prometheus.Counter
	byRules    prometheus.Observer
	byPeople   prometheus.Observer

	phases, verdicts, deciders map[int32]string
}

// New returns a registry with the runtime's and the process's metrics in it.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info", Help: "Always 1; the label holds the version.",
		ConstLabels: prometheus.Labels{"version": version.String()},
	}).Set(1)
	return &Metrics{
		registry: registry,
		requests: with.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "requests_total", Help: "Requests that ended, by method and gRPC code.",
		}, []string{"method", "code"}),
		inFlight: with.NewGaugeVec(prometheus.GaugeOpts{
			Namespace: namespace, Name: "requests_in_flight", Help: "Requests in progress, waiting calls and watches included.",
		}, []string{"method"}),
		decisions: with.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "decisions_total", Help: "Decisions returned to callers.",
		}, []string{"phase", "verdict", "decided_by"}),
		unrecorded: with.NewCounter(prometheus.CounterOpts{
			Namespace: namespace, Name: "decisions_unrecorded_total", Help: "Calls denied because the store was away.",
		}),
		byRules: with.NewHistogram(prometheus.HistogramOpts{
			Namespace: namespace, Name: "decision_duration_seconds", Help: "Time to judge and record a call that needed no person.",
			Buckets: []float64{.00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}),
		byPeople: with.NewHistogram(prometheus.HistogramOpts{
			Namespace: namespace, Name: "approval_wait_seconds", Help: "How long an approval had been open when its call got a final answer.",
			Buckets: []float64{1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600},
		}),
		phases:   labels(saysov1.Phase_name, "PHASE_"),
		verdicts: labels(saysov1.Verdict_name, "VERDICT_"),
		deciders: labels(saysov1.DecidedBy_name, "DECIDED_BY_"),
	}
}

func labels(enum map[int32]string, prefix string) map[int32]string {
	out := make(map[int32]string, len(enum))
	for number, name := range enum {
		out[number] = strings.ToLower(strings.TrimPrefix(name, prefix))
	}
	return out
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8, DisableCompression: true})
}

// Gauge adds a gauge that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	m.registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, read))
}

// Flag adds a gauge that is 1 while on reports true, and otherwise 0.
func (m *Metrics) Flag(name, help string, on func() bool) {
	m.Gauge(name, help, func() float64 {
		if on() {
			return 1
		}
		return 0
	})
}

// Decided counts a decision that took the given time.
func (m *Metrics) Decided(d *saysov1.Decision, took time.Duration) {
	m.decisions.WithLabelValues(m.phases[int32(d.GetPhase())], m.verdicts[int32(d.GetVerdict())], m.deciders[int32(d.GetDecidedBy())]).Inc()
	if d.GetUnrecorded() {
		m.unrecorded.Inc()
	}
	switch {
	case d.GetApprovalId() == "":
		m.byRules.Observe(took.Seconds())
	case d.GetWaited() != nil && d.GetDecidedBy() != saysov1.DecidedBy_DECIDED_BY_WAITING:
		m.byPeople.Observe(d.GetWaited().AsDuration().Seconds())
	}
}

// Method counts the requests of one method.
type Method struct {
	name     string
	requests *prometheus.CounterVec
	inFlight prometheus.Gauge
}

// Method returns the counters of a method, given its full gRPC name.
func (m *Metrics) Method(fullName string) Method {
	name := fullName[strings.LastIndex(fullName, ".")+1:]
	return Method{name: name, requests: m.requests, inFlight: m.inFlight.WithLabelValues(name)}
}

// Begin counts the start of a request.
func (m Method) Begin() { m.inFlight.Inc() }

// End counts its end.
func (m Method) End(code codes.Code) {
	m.inFlight.Dec()
	m.requests.WithLabelValues(m.name, code.String()).Inc()
}
