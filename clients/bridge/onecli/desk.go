package onecli

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// A desk serves OneCLI's three approval routes to NanoClaw. It lists only what the rules left open, and takes an
// answer for nothing else.
type desk struct {
	authorization []byte

	mu      sync.Mutex
	open    []*question   // oldest first
	changed chan struct{} // closed and replaced when a question is added
}

type question struct {
	row *row
	// answer has room for the one answer of whoever takes the question off the desk.
	answer chan answer
}

type answer struct {
	decision string
	// taken learns whether the gateway took the decision.
	taken chan bool
}

func newDesk(key string) *desk {
	return &desk{authorization: []byte("Bearer " + key), changed: make(chan struct{})}
}

// ask lists a request until it is answered or ctx ends. The caller must send on an answer's taken.
func (d *desk) ask(ctx context.Context, r *row) (_ answer, answered bool) {
	q := &question{row: r, answer: make(chan answer, 1)}
	d.mu.Lock()
	d.open = append(d.open, q)
	close(d.changed)
	d.changed = make(chan struct{})
	d.mu.Unlock()
	select {
	case a := <-q.answer:
		return a, true
	case <-ctx.Done():
		if d.take(r.ID) == nil {
			return <-q.answer, true
		}
		return answer{}, false
	}
}

func (d *desk) take(id string) *question {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := slices.IndexFunc(d.open, func(q *question) bool { return q.row.ID == id })
	if at < 0 {
		return nil
	}
	q := d.open[at]
	d.open = slices.Delete(d.open, at, at+1)
	return q
}

func (d *desk) routes() http.Handler {
	mux := http.NewServeMux()
	for _, prefix := range []string{"/v1", "/api"} { // Older SDKs use the second.
		mux.HandleFunc("GET "+prefix+"/gateway-url", func(w http.ResponseWriter, r *http.Request) {
			reply(w, http.StatusOK, map[string]any{"url": "http://" + r.Host})
		})
		mux.HandleFunc("GET "+prefix+"/approvals/pending", d.guard(d.pending))
		mux.HandleFunc("POST "+prefix+"/approvals/{id}/decision", d.guard(d.decide))
	}
	return mux
}

// guard admits the holders of OneCLI's API key, who could answer at the gateway itself.
func (d *desk) guard(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), d.authorization) != 1 {
			reply(w, http.StatusUnauthorized, map[string]any{"error": "send the OneCLI API key that the bridge uses, as Authorization: Bearer"})
			return
		}
		next(w, r)
	}
}

func (d *desk) pending(w http.ResponseWriter, r *http.Request) {
	excluded := map[string]bool{}
	for id := range strings.SplitSeq(r.URL.Query().Get("exclude"), ",") {
		excluded[strings.TrimSpace(id)] = true
	}
	ctx, cancel := context.WithTimeout(r.Context(), pollHold)
	defer cancel()
	rows, changed := d.list(excluded)
	for len(rows) == 0 && ctx.Err() == nil {
		select {
		case <-changed:
			rows, changed = d.list(excluded)
		case <-ctx.Done():
		}
	}
	reply(w, http.StatusOK, map[string]any{"requests": rows, "timeoutSeconds": usualTTL / time.Second})
}

func (d *desk) list(excluded map[string]bool) (rows []json.RawMessage, changed <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	rows = []json.RawMessage{}
	for _, q := range d.open {
		if !excluded[q.row.ID] {
			rows = append(rows, q.row.raw)
		}
	}
	return rows, d.changed
}

func (d *desk) decide(w http.ResponseWriter, r *http.Request) {
	var body struct{ Decision string }
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4<<10)).Decode(&body); err != nil || body.Decision != approve && body.Decision != deny {
		reply(w, http.StatusUnprocessableEntity, map[string]any{"error": `send {"decision": "approve"} or {"decision": "deny"}`})
		return
	}
	q := d.take(r.PathValue("id"))
	if q == nil {
		reply(w, http.StatusNotFound, map[string]any{"error": "approval_not_found"})
		return
	}
	taken := make(chan bool, 1)
	if q.answer <- (answer{decision: body.Decision, taken: taken}); <-taken {
		reply(w, http.StatusOK, map[string]any{"success": true})
	} else {
		reply(w, http.StatusGone, map[string]any{"error": "approval_expired"})
	}
}

func reply(w http.ResponseWriter, code int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // A write fails only if the poller has gone.
}
