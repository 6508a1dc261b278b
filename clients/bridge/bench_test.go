package bridge_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/clients/bridge/onecli"
	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/oneclitest"
)

// BenchmarkBridges times a request that the rules allow, from the platform's side, in turns with the same call
// sent straight to the gate. What a bridge adds includes the stand-in platform's own work.
func BenchmarkBridges(b *testing.B) {
	w := newWorld(b)
	ls := sayso.Call{SessionID: "s", Tool: "shell", Arguments: []byte(`{"command":"ls"}`), Cwd: "/work/app"}
	fetch := sayso.Call{SessionID: "s", Tool: "http_request", Arguments: []byte(`{"method":"GET","url":"` + inbox + `"}`)}

	b.Run("verifiers", func(b *testing.B) {
		h := w.hook(b, w.Agent("bench"))
		compare(b, w, ls, func(id string) { want(b, h.post(gated(id, "shell", `{"command":"ls"}`)), allowed) })
	})
	b.Run("zeroclaw", func(b *testing.B) {
		_, gateway := w.claw(b, w.Agent("bench")).chat()
		compare(b, w, ls, func(id string) {
			gateway.ask(id, "shell", "approved: false, command: ls", 120)
			gateway.wantAnswer(id, "approve")
		})
	})
	b.Run("onecli", func(b *testing.B) {
		g := oneclitest.Start(b)
		w.poller(b, g, onecli.Config{})
		compare(b, w, fetch, func(string) {
			_, outcome := g.Hold("bench", "GET", inbox, ttl, nil)
			want(b, receive(b, outcome), "approve")
		})
	})
}

func compare(b *testing.B, w *world, call sayso.Call, bridged func(id string)) {
	gate := w.client(b, w.Agent("bench"))
	var direct, through []time.Duration
	for b.Loop() {
		start := time.Now()
		if d := gate.CheckCall(b.Context(), call, sayso.Options{}); !d.Allowed() {
			b.Fatal(d.Message)
		}
		between := time.Now()
		bridged(fmt.Sprint("c", len(through)))
		direct, through = append(direct, between.Sub(start)), append(through, time.Since(between))
	}
	at := func(times []time.Duration, percentile int) float64 {
		slices.Sort(times)
		return times[len(times)*percentile/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(at(direct, 99), "direct-p99-ms")
	b.ReportMetric(at(through, 99), "bridged-p99-ms")
	b.ReportMetric(at(through, 50)-at(direct, 50), "added-p50-ms")
	b.ReportMetric(at(through, 99)-at(direct, 99), "added-p99-ms")
}
