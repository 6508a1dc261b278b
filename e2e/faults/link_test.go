//go:build e2e

package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/sayso-gate/sayso/internal/testenv"
)

// link is a toxiproxy in front of one address.
type link struct {
	*toxiproxy.Proxy
	t *testing.T
}

func newLink(t *testing.T, upstream string) link {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := link{toxiproxy.NewProxy(server, upstream, "127.0.0.1:0", upstream), t}
	ok(t, l.Start())
	t.Cleanup(l.Stop)
	return l
}

// cut closes every connection, and refuses new ones for a while.
func (l link) cut(d time.Duration) {
	l.Stop()
	pause(l.t.Context(), d)
	// A new collection, since removing a toxic would wait on the dead connections.
	l.Toxics = toxiproxy.NewToxicCollection(l.Proxy)
	testenv.Eventually(l.t, "the proxy's port", func() bool { return l.Start() == nil })
}

// dropReplies lets requests through and loses their replies, and then cuts the connections.
func (l link) dropReplies(d time.Duration) {
	l.poison("timeout", `{"timeout": 0}`)
	pause(l.t.Context(), d)
	l.cut(0)
}

// slow delays every reply for a while.
func (l link) slow(d time.Duration) {
	l.poison("latency", `{"latency": 60, "jitter": 50}`)
	pause(l.t.Context(), d)
	ok(l.t, l.Toxics.RemoveToxic(l.t.Context(), "latency"))
}

func (l link) poison(kind, attributes string) {
	_, err := l.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"name": %q, "type": %[1]q, "stream": "downstream", "attributes": %s}`, kind, attributes)))
	ok(l.t, err)
}
