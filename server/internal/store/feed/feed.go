// Package feed fans one stream of the store out to any number of subscribers in a process.
//
// One follower reads the stream into a ring of bounded size, and only while somebody subscribes. Each subscriber takes
// entries at its own pace; one that falls out of the ring reads from the store by itself. Nobody waits for a subscriber.
package feed

import (
	"context"
	"errors"
	"sort"
	"sync"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// Batch is the most entries that a subscriber gets at a time, and so all that a stalled one keeps alive.
const Batch = 128

const (
	ringBytes     = 4 << 20
	entryOverhead = 64 // what an entry costs beside its data
	batchBytes    = 256 << 10
	retryAfter    = 200 * time.Millisecond
)

// Feed is one stream of a store. It is safe for concurrent use, and needs no closing.
type Feed struct {
	store  store.Store
	stream store.Stream

	mu          sync.Mutex
	subscribers int
	follower    *follower // nil while there are none
}

// New returns the feed of a stream. A process should have one for each stream.
func New(s store.Store, stream store.Stream) *Feed {
	return &Feed{store: s, stream: stream}
}

// Follow calls deliver with the entries after the cursor, in order, with no gap and no repeat. The empty cursor starts at
// the oldest entry that is kept. The entries are shared, so deliver must not change them; it may keep them.
//
// Follow returns the error of ctx or deliver, [store.ErrCursor], [store.ErrClosed], or [store.ErrTrimmed] if retention
// has removed entries that were not delivered. While the store is away it waits.
func (f *Feed) Follow(ctx context.Context, after store.Cursor, deliver func([]store.Entry) error) error {
	if _, err := after.Stamp(); err != nil {
		return err
	}
	w := f.subscribe()
	defer f.unsubscribe()
	for ctx.Err() == nil {
		entries, start, changed, err := w.after(after)
		if err == nil && after < start {
			entries, err = f.store.Read(ctx, store.Range{Stream: f.stream, From: after, Limit: Batch})
			if err == nil && len(entries) == 0 {
				after = start
				continue
			}
		}
		switch {
		case errors.Is(err, store.ErrTrimmed), errors.Is(err, store.ErrClosed):
			return err
		case err != nil:
			_ = store.Pause(ctx, retryAfter)
		case len(entries) > 0:
			if err := deliver(entries); err != nil {
				return err
			}
			after = entries[len(entries)-1].Cursor
		default:
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	}
	return ctx.Err()
}

func (f *Feed) subscribe() *follower {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.subscribers++; f.subscribers == 1 {
		ctx, cancel := context.WithCancel(context.Background())
		f.follower = &follower{stop: cancel, changed: make(chan struct{})}
		go f.follower.run(ctx, f.store, f.stream)
	}
	return f.follower
}

func (f *Feed) unsubscribe() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.subscribers--; f.subscribers == 0 {
		f.follower.stop()
		f.follower = nil
	}
}

// follower keeps the newest entries of the stream.
type follower struct {
	stop func()

	mu      sync.RWMutex
	start   store.Cursor // the ring holds what follows this; empty until the tail is known
	ring    []store.Entry
	bytes   int
	changed chan struct{}
	err     error
}

func (w *follower) run(ctx context.Context, s store.Store, stream store.Stream) {
	var end store.Cursor
	for ctx.Err() == nil {
		var err error
		if end == "" {
			if end, err = s.Tail(ctx, stream); err == nil {
				w.update(func() { w.start, w.ring, w.bytes = end, nil, 0 })
			}
		} else if err = s.Wait(ctx, stream, end); err == nil {
			var entries []store.Entry
			if entries, err = s.Read(ctx, store.Range{Stream: stream, From: end, Limit: 2 * Batch}); len(entries) > 0 {
				end = entries[len(entries)-1].Cursor
				w.update(func() { w.push(entries) })
			}
		}
		switch {
		case errors.Is(err, store.ErrClosed):
			w.update(func() { w.err = err })
			return
		case errors.Is(err, store.ErrTrimmed):
			end = "" // Start again. Each subscriber finds out from the store whether it has missed something.
		case err != nil:
			_ = store.Pause(ctx, retryAfter)
		}
	}
}

// update makes a change and wakes the subscribers.
func (w *follower) update(change func()) {
	w.mu.Lock()
	change()
	changed := w.changed
	w.changed = make(chan struct{})
	w.mu.Unlock()
	close(changed)
}

func (w *follower) push(entries []store.Entry) {
	w.ring = append(w.ring, entries...)
	for _, entry := range entries {
		w.bytes += len(entry.Data) + entryOverhead
	}
	for w.bytes > ringBytes {
		w.bytes -= len(w.ring[0].Data) + entryOverhead
		w.start, w.ring[0] = w.ring[0].Cursor, store.Entry{}
		w.ring = w.ring[1:]
	}
}

// after returns the next entries if the cursor is in the ring, where the ring starts, and the signal of its next change.
func (w *follower) after(cursor store.Cursor) (entries []store.Entry, start store.Cursor, changed <-chan struct{}, err error) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if cursor >= w.start {
		first := sort.Search(len(w.ring), func(i int) bool { return w.ring[i].Cursor > cursor })
		last := first
		for bytes := 0; last < len(w.ring) && last-first < Batch && bytes < batchBytes; last++ {
			bytes += len(w.ring[last].Data)
		}
		entries = append(entries, w.ring[first:last]...)
	}
	return entries, w.start, w.changed, w.err
}
