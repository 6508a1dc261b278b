package decision

import (
	"context"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
)

const (
	// keepAlive is the longest that a watch stays silent.
	keepAlive = 15 * time.Second
	// In a crowd, a watcher that is up to date rests for this long for each watcher, up to maxRest. They are then woken
	// for many records at a time, which leaves the processor to the calls.
	crowd   = 8
	rest    = 200 * time.Microsecond
	maxRest = 50 * time.Millisecond
)

// Watch sends the cursor that it starts after, and then each record that matches, until ctx ends or send fails.
// The records are shared between watchers, so neither visible nor send may change them.
func (l *Log) Watch(ctx context.Context, req *saysov1.DecisionServiceWatchRequest, visible Visible, send func(*saysov1.DecisionServiceWatchResponse) error) error {
	match, err := newFilter(req.GetFilter())
	if err != nil {
		return err
	}
	at, err := l.watchStart(ctx, req)
	if err != nil {
		return failure(err)
	}
	l.watchers.Add(1)
	defer l.watchers.Add(-1)
	var sendErr error
	deliver := func(entries []store.Entry) error {
		var buffer [feed.Batch]*parsed
		for _, p := range l.shared.parse(buffer[:0], entries) {
			if at = p.Cursor; !match.matches(&p.facts) {
				continue
			}
			record, ok, err := visible.readable(p.decode())
			if ok {
				err = send(&saysov1.DecisionServiceWatchResponse{Cursor: string(at), Decision: record.GetDecision(), Event: record.GetEvent()})
			}
			if err != nil {
				sendErr = err
				return err
			}
		}
		if watchers := l.watchers.Load(); watchers > crowd && len(entries) < feed.Batch && l.store.Now().Sub(at.Time()) < time.Second {
			return store.Pause(ctx, min(time.Duration(watchers)*rest, maxRest))
		}
		return nil
	}
	for {
		if err := send(&saysov1.DecisionServiceWatchResponse{Cursor: string(at)}); err != nil {
			return err
		}
		spell, cancel := context.WithTimeout(ctx, keepAlive)
		err := l.feed.Follow(spell, at, deliver)
		over := spell.Err()
		cancel()
		switch {
		case sendErr != nil:
			return sendErr
		case ctx.Err() != nil:
			return ctx.Err()
		case over == nil:
			return failure(err)
		}
	}
}

func (l *Log) watchStart(ctx context.Context, req *saysov1.DecisionServiceWatchRequest) (store.Cursor, error) {
	at := store.Cursor(req.GetCursor())
	if _, err := at.Stamp(); err != nil {
		return "", err
	}
	head, err := l.store.Head(ctx, store.Decisions)
	if err != nil || at == "" && req.GetFromStart() {
		return head, err
	}
	tail, err := l.store.Tail(ctx, store.Decisions)
	switch {
	case err != nil, at == "":
		return tail, err
	case at < head:
		return "", store.ErrTrimmed
	case at > tail && at.Time().After(l.store.Now().Add(time.Minute)):
		// A cursor a little past the tail is of a write that a failover lost. From this one, records would be missed.
		return "", store.ErrCursor
	}
	return at, nil
}
