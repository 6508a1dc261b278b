package approval

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Await blocks until an approval is settled or the waiter must leave. A rejection that is still on hold
// then goes out plain, so that the caller leaves with its verdict.
func (d *Desk) Await(ctx context.Context, id string, w Waiter) error {
	wake, stop := d.subscribe(id)
	defer stop()
	for first := true; ; first = false {
		// The record stays out of this frame, so that a waiting call holds little memory.
		left, err := d.look(ctx, id, w, first)
		if err != nil || left <= 0 {
			return err
		}
		select {
		case <-wake:
		case <-time.After(left):
		case <-ctx.Done():
			if !errors.Is(context.Cause(ctx), fault.Unavailable) { // A drained caller goes on waiting elsewhere.
				d.leave(ctx, id, w)
			}
			return ctx.Err()
		}
	}
}

// look reads an approval for a waiter, and returns how long to go on waiting.
func (d *Desk) look(ctx context.Context, id string, w Waiter, first bool) (left time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, store.Patience)
	defer cancel()
	_, err = d.change(ctx, id, func(r *Record, _ *store.Write) error {
		if left = 0; !r.Open() {
			return errUnchanged
		}
		now, news := d.cfg.Store.Now(), first && r.attach(w)
		left = r.GetDeadline().AsTime().Sub(now)
		if !w.Until.IsZero() {
			left = min(left, w.Until.Sub(now))
		}
		if left <= 0 && (r.GetState() == Held || w.Final) {
			r.end(Expired, now)
		} else if !news {
			return errUnchanged
		}
		return nil
	})
	return left, err
}

// leave shows on the card that nobody waits any more. It is a courtesy, so a failure is let go.
func (d *Desk) leave(ctx context.Context, id string, w Waiter) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = d.change(ctx, id, func(r *Record, _ *store.Write) error {
		if !r.Open() || d.waiting(id) > 1 || slices.Index(r.Requests, w.RequestID) != len(r.Requests)-1 {
			return errUnchanged
		}
		r.CallerDeadline = timestamppb.New(d.cfg.Store.Now())
		return nil
	})
}

func (d *Desk) subscribe(id string) (wake chan struct{}, stop func()) {
	wake = make(chan struct{}, 1)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiters[id] = append(d.waiters[id], wake)
	return wake, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.waiters[id] = slices.DeleteFunc(d.waiters[id], func(c chan struct{}) bool { return c == wake }); len(d.waiters[id]) == 0 {
			delete(d.waiters, id)
		}
	}
}

func (d *Desk) waiting(id string) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.waiters[id])
}

// relay follows the approvals of all replicas, to wake this one's waiters and to know how much is open.
func (d *Desk) relay(ctx context.Context) {
	for ctx.Err() == nil {
		d.mu.Lock()
		d.open.forget()
		d.mu.Unlock()
		if err := d.follow(ctx, d.heard, d.caughtUp); ctx.Err() == nil {
			d.cfg.Log.Debug("lost the approval stream", "error", err)
			_ = store.Pause(ctx, 200*time.Millisecond)
		}
	}
}

func (d *Desk) heard(a *saysov1.Approval) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.open.note(a)
	// Waiters care for the outcome and the deadline, which only a hold or an edit moves.
	if a.GetState() != Pending || len(a.GetAnswers()) > 0 {
		wakeAll(d.waiters[a.GetId()])
	}
	return nil
}

// caughtUp wakes the waiters whose approvals were settled while the stream was not followed.
func (d *Desk) caughtUp() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, waiters := range d.waiters {
		if _, open := d.open.sizes[id]; !open {
			wakeAll(waiters)
		}
	}
	return nil
}

func wakeAll(waiters []chan struct{}) {
	for _, wake := range waiters {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}
