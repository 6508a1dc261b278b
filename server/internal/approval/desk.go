// Package approval puts questions to people and holds their answers until a caller collects them.
//
//	pending -> approved | edited | rejected | expired | cancelled
//	pending -> held -> rejected
//
// Every change is one conditional write of the approval together with an entry in the approval stream, so the first
// answer wins on any number of replicas, and waiters and watchers everywhere hear of it from the stream.
package approval

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
)

// The fixed limits.
const (
	// MaxText is the most characters in a note or a reason.
	MaxText = 2000

	maxHold       = 5 * time.Minute  // how long a rejection waits for its reason
	collectWithin = 10 * time.Minute // how long an answer waits for its caller
	keepSettled   = time.Hour        // how long a settled approval can still be read
)

// Config holds what a [Desk] needs.
type Config struct {
	Store store.Store
	// Feed follows the store's approval stream.
	Feed *feed.Feed
	// Policy returns the running policy, by which edits are judged.
	Policy func() *policy.Policy
	// Gate tells the rules where the gate itself lives.
	Gate policy.Gate
	// People returns the tokens that can answer, and whether people without one might too.
	People func(context.Context) (tokens []*saysov1.Token, open bool, err error)
	// Timeout is how long an approval stays open when no rule says. Zero means 10 minutes.
	Timeout time.Duration
	// MaxPending caps the open approvals of one session, and five times as many those of one agent. Zero means 20.
	MaxPending int
	// Log defaults to slog's.
	Log *slog.Logger
}

// Desk is where approvals are opened, answered and collected. It is safe for concurrent use.
type Desk struct {
	cfg Config

	mu      sync.Mutex
	waiters map[string][]chan struct{} // by approval id
	open    census
}

// New returns a desk. Nothing expires and no waiter wakes until [Desk.Run] runs.
func New(cfg Config) *Desk {
	cfg.Timeout = cmp.Or(cfg.Timeout, 10*time.Minute)
	cfg.MaxPending = cmp.Or(cfg.MaxPending, 20)
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	return &Desk{cfg: cfg, waiters: map[string][]chan struct{}{}, open: newCensus()}
}

// Run wakes waiters and acts on deadlines until ctx ends.
func (d *Desk) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() { d.relay(ctx) })
	d.sweep(ctx)
	wg.Wait()
}

// Pending returns the number of open approvals on all replicas.
func (d *Desk) Pending() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.open.sizes)
}

// sweep expires approvals and calls stand-ins, whether or not a caller is connected.
func (d *Desk) sweep(ctx context.Context) {
	const batch = 100
	for store.Pause(ctx, time.Second) == nil {
		for more := true; more; {
			due, err := d.cfg.Store.Due(ctx, batch)
			advanced := 0
			for _, item := range due {
				if r, bad := decode(item); bad == nil && r.advance(d.cfg.Store.Now()) {
					// A conflict means that somebody else has dealt with it.
					if _, err = d.cfg.Store.Write(ctx, r.commit()); err == nil {
						advanced++
					}
				}
			}
			if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrConflict) {
				d.cfg.Log.Debug("cannot expire approvals", "error", err)
			}
			more = len(due) == batch && advanced > 0
		}
	}
}

// errUnchanged tells [Desk.change] that there is nothing to write.
var errUnchanged = errors.New("unchanged")

// change applies an edit to the newest state of an approval, together with whatever the edit adds to the write.
func (d *Desk) change(ctx context.Context, id string, edit func(r *Record, w *store.Write) error) (r *Record, err error) {
	err = store.Update(ctx, func() error {
		if r, err = d.Load(ctx, id); err != nil {
			return err
		}
		if r == nil {
			return errUnknown(id)
		}
		var w store.Write
		switch err := edit(r, &w); {
		case errors.Is(err, errUnchanged):
			if !r.advanced {
				return nil
			}
		case err != nil:
			return err
		}
		w.Add(r.commit())
		_, err := d.cfg.Store.Write(ctx, w)
		return err
	})
	return r, err
}

// Load returns an approval as it stands now, even if the sweep has not reached it yet, or nil if there is none.
func (d *Desk) Load(ctx context.Context, id string) (*Record, error) {
	items, err := d.cfg.Store.Get(ctx, recordKey(id))
	if err != nil || items[0].Version == 0 {
		return nil, err
	}
	r, err := decode(items[0])
	if err != nil {
		return nil, err
	}
	r.advance(d.cfg.Store.Now())
	return r, nil
}

func errUnknown(id string) error {
	return fault.NotFound.Errorf("no approval %.64q is yours to see; settled ones are kept for an hour, and `sayso decisions list` shows how they ended", id)
}
