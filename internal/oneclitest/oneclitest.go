// Package oneclitest is a stand-in for OneCLI's approval routes, with the real gateway's limits and errors.
package oneclitest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Key is the API key that the gateway takes.
const Key = "oc_s3cret"

// A Gateway holds requests until they are decided or expire. It stops when the test ends.
type Gateway struct {
	URL string

	mu      sync.Mutex
	held    map[string]*request
	changed chan struct{}
	count   int
	faults  map[string][]http.HandlerFunc
}

type request struct {
	row     map[string]any
	outcome chan string
	expiry  *time.Timer
}

// Start starts a gateway.
func Start(tb testing.TB) *Gateway {
	g := &Gateway{held: map[string]*request{}, changed: make(chan struct{}), faults: map[string][]http.HandlerFunc{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/gateway-url", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"url":%q}`, g.URL) })
	mux.HandleFunc("GET /v1/approvals/pending", g.guard(g.pending))
	mux.HandleFunc("POST /v1/approvals/{id}/decision", g.guard(g.decide))
	site := httptest.NewServer(mux)
	tb.Cleanup(site.Close)
	g.URL = site.URL
	return g
}

// Hold holds an agent's request, whose row gets the fields of more as well. Its outcome is approve, deny or expired.
func (g *Gateway) Hold(agent, method, url string, ttl time.Duration, more map[string]any) (id string, outcome <-chan string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.count++
	id = fmt.Sprintf("%x-%d", time.Now().UnixNano(), g.count)
	r := &request{outcome: make(chan string, 1), row: map[string]any{
		"id": id, "method": method, "url": url, "headers": map[string]string{}, "bodyPreview": nil, "summary": nil,
		"agent":     map[string]any{"id": "id-" + agent, "name": "Assistant", "externalId": agent},
		"expiresAt": time.Now().Add(ttl).UTC().Format(time.RFC3339Nano),
	}}
	maps.Copy(r.row, more)
	r.expiry = time.AfterFunc(ttl, func() { g.Settle(id, "expired") })
	g.held[id] = r
	close(g.changed)
	g.changed = make(chan struct{})
	return id, r.outcome
}

// Settle ends a request without telling the pollers, and reports whether it was still held.
func (g *Gateway) Settle(id, outcome string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	r := g.held[id]
	if r != nil {
		delete(g.held, id)
		r.expiry.Stop()
		r.outcome <- outcome
	}
	return r != nil
}

// Fail lets each fault answer one of the next requests that have this method.
func (g *Gateway) Fail(method string, faults ...http.HandlerFunc) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.faults[method] = append(g.faults[method], faults...)
}

func (g *Gateway) guard(route http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+Key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next := route
		g.mu.Lock()
		if faults := g.faults[r.Method]; len(faults) > 0 {
			next, g.faults[r.Method] = faults[0], faults[1:]
		}
		g.mu.Unlock()
		next(w, r)
	}
}

func (g *Gateway) pending(w http.ResponseWriter, r *http.Request) {
	exclude := strings.Split(r.URL.Query().Get("exclude"), ",")
	rows, changed := g.list(exclude)
	if len(rows) == 0 {
		select {
		case <-changed:
			rows, _ = g.list(exclude)
		case <-time.After(30 * time.Second):
		case <-r.Context().Done():
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"requests": rows, "timeoutSeconds": 180}) // The poller may have gone.
}

func (g *Gateway) list(exclude []string) ([]any, <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	rows := []any{}
	for id, r := range g.held {
		if !slices.Contains(exclude, id) {
			rows = append(rows, r.row)
		}
	}
	return rows, g.changed
}

func (g *Gateway) decide(w http.ResponseWriter, r *http.Request) {
	var body map[string]string
	switch err := json.NewDecoder(r.Body).Decode(&body); {
	case r.Header.Get("Content-Type") != "application/json":
		w.WriteHeader(http.StatusUnsupportedMediaType)
	case err != nil || body["decision"] != "approve" && body["decision"] != "deny":
		w.WriteHeader(http.StatusUnprocessableEntity)
	case !g.Settle(r.PathValue("id"), body["decision"]):
		http.Error(w, `{"error":"approval_not_found"}`, http.StatusNotFound)
	default:
		fmt.Fprint(w, `{"success":true}`)
	}
}
