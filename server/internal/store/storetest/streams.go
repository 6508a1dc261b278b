package storetest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/server/internal/store"
)

func ranges(s *subject) {
	origin := s.cursor(s.Tail(s.t.Context(), store.Decisions))
	s.equal("the ends of an empty stream", s.cursor(s.Head(s.t.Context(), store.Decisions)), origin)
	c := s.append("a", "b", "c")
	last := s.write(store.Write{Appends: append(entries("d", "e"), store.Append{Stream: store.Approvals, Data: []byte("other")})}).Cursor
	for want, r := range map[string]store.Range{
		"abcde": {}, "ab": {From: origin, Limit: 2}, "cde": {From: c[1]}, "bcde": {From: c[1], Inclusive: true},
		"d": {From: last, Inclusive: true, Limit: 1}, "edcba": {Backward: true}, "ed": {Backward: true, Limit: 2},
		"ba": {From: c[2], Backward: true}, "cba": {From: c[2], Backward: true, Inclusive: true},
		"": {From: origin, Backward: true}, "other": {Stream: store.Approvals},
	} {
		s.equal(fmt.Sprintf("%+v", r), strings.Join(s.read(r), ""), want)
	}
	tail := s.cursor(s.Tail(s.t.Context(), store.Decisions))
	s.equal("at the tail", s.read(store.Range{From: tail, Inclusive: true}), []string{"e"})
	if origin == "" || origin >= c[0] || c[0] >= c[1] || last >= tail {
		s.t.Errorf("cursors do not sort: %q %q %q %q", origin, c, last, tail)
	}
}

func largeEntries(s *subject) {
	large := strings.Repeat("x", store.ReadBytes+1)
	c := s.append(large, large, "small")
	s.equal("entries in one read", len(s.read(store.Range{})), 1)
	s.equal("the second is whole", s.read(store.Range{From: c[0]})[0] == large, true)
	s.equal("the third", s.read(store.Range{From: c[1]}), []string{"small"})
}

func trim(s *subject) {
	ctx := s.t.Context()
	origin := s.cursor(s.Tail(ctx, store.Decisions))
	c := s.append("a", "b", "c", "d")
	s.ok(s.Trim(ctx, store.Decisions, c[1]))
	s.ok(s.Trim(ctx, store.Decisions, c[0]))
	s.equal("the head", s.cursor(s.Head(ctx, store.Decisions)), c[1])
	s.equal("from the oldest", s.read(store.Range{}), []string{"c", "d"})
	s.equal("from the head", s.read(store.Range{From: c[1]}), []string{"c", "d"})
	s.equal("backwards", s.read(store.Range{Backward: true}), []string{"d", "c"})
	s.equal("backwards from before the head", s.read(store.Range{From: c[0], Backward: true}), []string{})
	for _, r := range []store.Range{{From: origin}, {From: c[0]}, {From: c[1], Inclusive: true}} {
		r.Stream, r.Limit = store.Decisions, 1
		_, err := s.Read(ctx, r)
		s.equal(fmt.Sprintf("%+v", r), err, store.ErrTrimmed)
	}
	// Trimming past the end must not strand a reader who has seen everything.
	s.ok(s.Trim(ctx, store.Decisions, store.CursorAt(s.Now().Add(time.Hour))))
	s.equal("the tail of a trimmed stream", s.cursor(s.Tail(ctx, store.Decisions)), c[3])
	s.append("e")
	s.equal("from the old tail", s.read(store.Range{From: c[3]}), []string{"e"})
}

func wait(s *subject) {
	ctx := s.t.Context()
	origin := s.cursor(s.Tail(ctx, store.Decisions))
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	// It may return early, but it must not spin.
	for returns := 0; s.Wait(brief, store.Decisions, origin) == nil; returns++ {
		if returns > 3 {
			s.t.Fatal("Wait does not block")
		}
	}
	var waiters errgroup.Group
	for range 50 {
		waiters.Go(func() error { return s.Wait(ctx, store.Decisions, origin) })
	}
	s.append("a")
	s.ok(waiters.Wait())
	s.ok(s.Wait(ctx, store.Decisions, origin))
}

// concurrentAppends has a reader follow while many write: it must see each writer's entries, in order.
func concurrentAppends(s *subject) {
	const writers, each = 16, 30
	at := s.cursor(s.Tail(s.t.Context(), store.Decisions))
	group, ctx := errgroup.WithContext(s.t.Context())
	for writer := range writers {
		group.Go(func() (err error) {
			for i := 0; i < each && err == nil; i++ {
				_, err = s.Write(ctx, store.Write{Appends: []store.Append{{Stream: store.Decisions, Data: []byte{byte(writer), byte(i)}}}})
			}
			return err
		})
	}
	var next [writers]byte
	for seen := 0; seen < writers*each; {
		s.ok(s.Wait(ctx, store.Decisions, at))
		found, err := s.Read(ctx, store.Range{Stream: store.Decisions, From: at, Limit: 25})
		s.ok(err)
		for _, entry := range found {
			if entry.Cursor <= at || entry.Data[1] != next[entry.Data[0]] {
				s.t.Fatalf("after %s came %v at %s", at, entry.Data, entry.Cursor)
			}
			next[entry.Data[0]]++
			at, seen = entry.Cursor, seen+1
		}
	}
	s.ok(group.Wait())
}

func restoredCursors(s *subject) {
	past, future := store.CursorAt(s.Now().Add(-time.Hour)), store.CursorAt(s.Now().Add(time.Hour))
	s.write(store.Write{Appends: []store.Append{
		{Stream: store.Decisions, Data: []byte("past"), At: past}, {Stream: store.Decisions, Data: []byte("future"), At: future},
	}})
	s.append("new")
	s.equal("from the first", s.read(store.Range{From: past, Inclusive: true}), []string{"past", "future", "new"})
	s.equal("from the second", s.read(store.Range{From: future}), []string{"new"})
}

func badRequests(s *subject) {
	ctx := s.t.Context()
	for _, cursor := range []store.Cursor{"x", "1-0", "000000000000000G", "ffffffffffffffff", "$"} {
		_, err := s.Read(ctx, store.Range{Stream: store.Decisions, From: cursor, Limit: 1})
		s.equal("reading from "+string(cursor), err, store.ErrCursor)
		s.equal("waiting", s.Wait(ctx, store.Decisions, cursor), store.ErrCursor)
		s.equal("trimming", s.Trim(ctx, store.Decisions, cursor), store.ErrCursor)
	}
	for _, w := range []store.Write{{Appends: []store.Append{{Stream: "items"}}}, {Puts: []store.Put{set("k", "v", 0, "a\x00b")}}} {
		if _, err := s.Write(ctx, w); err == nil {
			s.t.Errorf("wrote %+v", w)
		}
	}
	ended, cancel := context.WithCancel(ctx)
	cancel()
	_, err := s.Write(ended, store.Write{Appends: entries("late")})
	s.equal("a cancelled write", err, context.Canceled)
	s.ok(s.Ping(ctx))
	s.equal("the stream", s.read(store.Range{}), []string{})
}

func reopen(s *subject) {
	ctx := s.t.Context()
	c := s.append("a", "b")
	s.ok(s.Trim(ctx, store.Decisions, c[0]))
	w := store.Write{ID: "id", Puts: []store.Put{set("k", "v", 0, "index")}, Appends: entries("c")}
	receipt := s.write(w)
	s.reopen()
	receipt.Repeated = true
	s.equal("the receipt", s.write(w), receipt)
	s.equal("the index", s.keys(s.Scan(ctx, "index", "", 10)), []string{"k"})
	s.equal("the head", s.cursor(s.Head(ctx, store.Decisions)), c[0])
	s.equal("the tail", s.cursor(s.Tail(ctx, store.Decisions)), receipt.Cursor)
	s.equal("the stream", s.read(store.Range{}), []string{"b", "c"})
	s.refuses("creating the item again", store.Write{Puts: w.Puts}, store.ErrConflict)
	s.put(set("k", "next", receipt.Version))
}

func closed(s *subject) {
	waited := make(chan error)
	go func() {
		for {
			if err := s.Wait(s.t.Context(), store.Decisions, ""); err != nil {
				waited <- err
				return
			}
		}
	}()
	s.ok(s.Close())
	s.equal("a wait", <-waited, store.ErrClosed)
	s.refuses("a write", store.Write{Appends: entries("late")}, store.ErrClosed)
}
