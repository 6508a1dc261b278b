package chat

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// queue holds the ids of the approvals whose cards may be out of date, each once. Adding never blocks.
type queue struct {
	mu       sync.Mutex
	ids      []string
	queued   map[string]bool
	nonEmpty chan struct{}
}

func newQueue() *queue { return &queue{queued: map[string]bool{}, nonEmpty: make(chan struct{}, 1)} }

func (q *queue) add(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.queued[id] {
		q.queued[id], q.ids = true, append(q.ids, id)
	}
	select {
	case q.nonEmpty <- struct{}{}:
	default:
	}
}

func (q *queue) take() (id string, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.ids) == 0 {
		return "", false
	}
	id, q.ids = q.ids[0], q.ids[1:]
	delete(q.queued, id)
	return id, true
}

// serve works through the queue until ctx ends. An id that fails goes to the back, after a pause.
func (q *queue) serve(ctx context.Context, log *slog.Logger, do func(context.Context, string) error) {
	for failures := 0; ctx.Err() == nil; {
		id, ok := q.take()
		if !ok {
			select {
			case <-q.nonEmpty:
			case <-ctx.Done():
			}
			continue
		}
		err := do(ctx, id)
		if err == nil || ctx.Err() != nil {
			failures = 0
			continue
		}
		log.Warn("cannot send a card, and will try again", "approval", id, "error", err)
		q.add(id)
		_ = store.Pause(ctx, backoff(failures, err))
		failures++
	}
}

func backoff(failures int, err error) time.Duration {
	if slow, ok := errors.AsType[*SlowDownError](err); ok {
		return min(max(slow.After, 100*time.Millisecond), time.Hour)
	}
	return min(250*time.Millisecond<<min(failures, 10), 30*time.Second)
}
