package feed_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// source is a real store of numbered entries, which counts its readers and can be away.
type source struct {
	store.Store
	t                      *testing.T
	written                uint32
	read, waiting, refused atomic.Int64
	away                   atomic.Bool
	waitsAfter             atomic.Value
}

func newSource(t *testing.T) (*source, *feed.Feed) {
	opened, err := sqlite.Open(t.Context(), sqlite.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	s := &source{Store: opened, t: t}
	return s, feed.New(s, store.Decisions)
}

func (s *source) Read(ctx context.Context, r store.Range) ([]store.Entry, error) {
	if s.away.Load() {
		s.refused.Add(1)
		return nil, errors.New("away")
	}
	entries, err := s.Store.Read(ctx, r)
	s.read.Add(int64(len(entries)))
	return entries, err
}

func (s *source) Wait(ctx context.Context, stream store.Stream, after store.Cursor) error {
	s.waitsAfter.Store(after)
	s.waiting.Add(1)
	defer s.waiting.Add(-1)
	return s.Store.Wait(ctx, stream, after)
}

func (s *source) add(count, size int) (last store.Cursor) {
	for range count {
		data := make([]byte, size)
		binary.BigEndian.PutUint32(data, s.written)
		s.written++
		receipt, err := s.Write(s.t.Context(), store.Write{Appends: []store.Append{{Stream: store.Decisions, Data: data}}})
		if err != nil {
			s.t.Fatal(err)
		}
		last = receipt.Cursor
	}
	return last
}

// expect follows until it has seen the entries numbered from first up to end. It calls before at each delivery.
func expect(ctx context.Context, f *feed.Feed, after store.Cursor, first, end uint32, before func()) error {
	done := errors.New("done")
	err := f.Follow(ctx, after, func(entries []store.Entry) error {
		before()
		for _, entry := range entries {
			if got := binary.BigEndian.Uint32(entry.Data); got != first {
				return fmt.Errorf("got entry %d, want %d", got, first)
			}
			if first++; first == end {
				return done
			}
		}
		return nil
	})
	if errors.Is(err, done) {
		return nil
	}
	return err
}

func TestSubscribersShareOneFollowerWhichEndsWithThem(t *testing.T) {
	s, f := newSource(t)
	start := s.add(1, 4)
	var subscribers errgroup.Group
	for range 50 {
		subscribers.Go(func() error { return expect(t.Context(), f, start, 1, 201, func() {}) })
	}
	testenv.Eventually(t, "the follower", func() bool { return s.waiting.Load() > 0 })
	holder, release := context.WithCancel(t.Context())
	joined := make(chan struct{})
	go func() {
		_ = f.Follow(holder, "", func([]store.Entry) error { close(joined); <-holder.Done(); return nil })
	}()
	<-joined
	s.add(200, 4)
	if err := subscribers.Wait(); err != nil {
		t.Error(err)
	}
	if read := s.read.Load(); read != 201 {
		t.Errorf("%d entries were read for 201 written", read)
	}
	release()
	testenv.Eventually(t, "the follower to end", func() bool { return s.waiting.Load() == 0 })
}

func TestAStalledSubscriberDelaysNobody(t *testing.T) {
	for _, trimmed := range []bool{false, true} {
		s, f := newSource(t)
		s.add(1, 4)
		stalled, resume := make(chan struct{}, 100), make(chan struct{})
		var slow, quick errgroup.Group
		slow.Go(func() error { return expect(t.Context(), f, "", 0, 25, func() { stalled <- struct{}{}; <-resume }) })
		<-stalled
		quick.Go(func() error { return expect(t.Context(), f, "", 0, 25, func() {}) })
		middle := s.add(4, 256<<10)
		s.add(20, 256<<10) // more than the ring holds
		if err := quick.Wait(); err != nil {
			t.Fatal(err)
		}
		var want error
		if trimmed {
			// The follower may still be behind, with the early entries in its ring.
			want = store.ErrTrimmed
			last := s.add(1, 4)
			testenv.Eventually(t, "the follower", func() bool { return s.waitsAfter.Load() == last })
			if err := s.Trim(t.Context(), store.Decisions, middle); err != nil {
				t.Fatal(err)
			}
		}
		close(resume)
		if err := slow.Wait(); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestRidesOutAnOutage(t *testing.T) {
	s, f := newSource(t)
	s.add(2, 4)
	s.away.Store(true)
	var subscriber errgroup.Group
	subscriber.Go(func() error { return expect(t.Context(), f, "", 0, 4, func() {}) })
	testenv.Eventually(t, "a read to fail", func() bool { return s.refused.Load() > 0 })
	s.add(2, 4)
	s.away.Store(false)
	if err := subscriber.Wait(); err != nil {
		t.Error(err)
	}
}

func TestEndings(t *testing.T) {
	s, f := newSource(t)
	if err := f.Follow(t.Context(), "nonsense", nil); !errors.Is(err, store.ErrCursor) {
		t.Errorf("a bad cursor gave %v", err)
	}
	_ = s.Close()
	if err := f.Follow(t.Context(), store.CursorOf(0), nil); !errors.Is(err, store.ErrClosed) {
		t.Errorf("a closed store gave %v", err)
	}
}
