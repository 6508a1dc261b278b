// Package storetest holds a back end to the promises of [store.Store], and measures it.
package storetest

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// Sweep is how often the stores under test should delete expired items.
const Sweep = 20 * time.Millisecond

// Backend makes an empty store, and returns the function that opens it. The suite closes what it opens.
type Backend func(t *testing.T) (open func() (store.Store, error))

// Run runs the suite.
func Run(t *testing.T, backend Backend) {
	for name, test := range map[string]func(*subject){
		"conditions":         conditions,
		"all or nothing":     allOrNothing,
		"ids":                ids,
		"one id at once":     oneIDAtOnce,
		"no lost update":     noLostUpdate,
		"any bytes":          anyBytes,
		"indexes":            indexes,
		"due":                due,
		"expiry":             expiry,
		"dump":               dump,
		"ranges":             ranges,
		"large entries":      largeEntries,
		"trim":               trim,
		"wait":               wait,
		"concurrent appends": concurrentAppends,
		"restored cursors":   restoredCursors,
		"bad requests":       badRequests,
		"reopen":             reopen,
		"closed":             closed,
	} {
		t.Run(name, func(t *testing.T) {
			s := &subject{t: t, open: backend(t)}
			s.reopen()
			t.Cleanup(func() { s.ok(s.Close()) })
			test(s)
		})
	}
}

// subject is a store under test, with helpers that fail the test.
type subject struct {
	store.Store
	t    *testing.T
	open func() (store.Store, error)
}

func (s *subject) reopen() {
	s.t.Helper()
	if s.Store != nil {
		s.ok(s.Close())
	}
	opened, err := s.open()
	s.ok(err)
	s.Store = opened
}

func (s *subject) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *subject) equal(what string, got, want any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateErrors()); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *subject) write(w store.Write) store.Receipt {
	s.t.Helper()
	receipt, err := s.Write(s.t.Context(), w)
	s.ok(err)
	return receipt
}

func (s *subject) refuses(what string, w store.Write, want error) {
	s.t.Helper()
	_, err := s.Write(s.t.Context(), w)
	s.equal(what, err, want)
}

func (s *subject) put(puts ...store.Put) int64 {
	s.t.Helper()
	return s.write(store.Write{Puts: puts}).Version
}

func (s *subject) get(key string) store.Item {
	s.t.Helper()
	items, err := s.Get(s.t.Context(), key)
	s.ok(err)
	return items[0]
}

func (s *subject) keys(items []store.Item, err error) (keys []string) {
	s.t.Helper()
	s.ok(err)
	for _, item := range items {
		keys = append(keys, item.Key)
	}
	return keys
}

func (s *subject) cursor(cursor store.Cursor, err error) store.Cursor {
	s.t.Helper()
	s.ok(err)
	return cursor
}

// append adds each text to the decisions in a write of its own.
func (s *subject) append(texts ...string) (cursors []store.Cursor) {
	s.t.Helper()
	for _, text := range texts {
		cursors = append(cursors, s.write(store.Write{Appends: entries(text)}).Cursor)
	}
	return cursors
}

// read returns the texts of a range, by default of up to 100 decisions.
func (s *subject) read(r store.Range) (texts []string) {
	s.t.Helper()
	if r.Stream == "" {
		r.Stream = store.Decisions
	}
	if r.Limit == 0 {
		r.Limit = 100
	}
	found, err := s.Read(s.t.Context(), r)
	s.ok(err)
	for _, entry := range found {
		texts = append(texts, string(entry.Data))
	}
	return texts
}

func entries(texts ...string) (appends []store.Append) {
	for _, text := range texts {
		appends = append(appends, store.Append{Stream: store.Decisions, Data: []byte(text)})
	}
	return appends
}

func set(key, value string, version int64, indexes ...string) store.Put {
	return store.Put{Key: key, Version: version, Value: []byte(value), Indexes: indexes}
}
