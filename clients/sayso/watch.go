package sayso

import (
	"context"
	"iter"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// WatchOptions says where a watch starts and what it wants.
type WatchOptions struct {
	Cursor    string                  // start after this one; empty means from now on
	FromStart bool                    // with no cursor, start at the oldest record that is kept
	Filter    *saysov1.DecisionFilter // nil means every decision
	// Started, if set, is called with the cursor each time the server takes up the watch.
	Started func(cursor string)
}

// An Entry is a decision or a later fact about one.
type Entry struct {
	Cursor   string // watch from here to get what follows
	Decision *saysov1.Decision
	Event    *saysov1.Event
}

// WatchDecisions yields the record in order, with no gap and no repeat. It needs a viewer's or an approver's token.
// Once it has started, it reconnects for as long as ctx lasts. An error ends it: the context's, a refused token, or
// OutOfRange if retention has removed the cursor.
func (c *Client) WatchDecisions(ctx context.Context, opts WatchOptions) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		w := watch{client: c, opts: opts, pause: firstPause}
		for {
			err := w.stream(ctx, yield)
			if err == nil {
				return
			}
			if ctx.Err() != nil || !w.started || !resumable(err) || !sleep(ctx, w.pause) {
				if ctx.Err() != nil {
					err = ctx.Err()
				}
				yield(Entry{}, c.Explain(err))
				return
			}
			w.pause = min(2*w.pause, lastPause)
		}
	}
}

type watch struct {
	client  *Client
	opts    WatchOptions
	started bool
	pause   time.Duration
}

// stream follows one connection. It returns nil when the consumer has had enough.
func (w *watch) stream(ctx context.Context, yield func(Entry, error) bool) error {
	stream, err := saysov1.NewDecisionServiceClient(w.client.conn).Watch(ctx, &saysov1.DecisionServiceWatchRequest{
		Cursor: w.opts.Cursor, FromStart: w.opts.FromStart && w.opts.Cursor == "", Filter: w.opts.Filter,
	})
	if err != nil {
		return err
	}
	for first := true; ; first = false {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		w.started, w.pause, w.opts.Cursor = true, firstPause, message.GetCursor()
		if first && w.opts.Started != nil {
			w.opts.Started(w.opts.Cursor)
		}
		entry := Entry{Cursor: message.GetCursor(), Decision: message.GetDecision(), Event: message.GetEvent()}
		if (entry.Decision != nil || entry.Event != nil) && !yield(entry, nil) {
			return nil
		}
	}
}

func resumable(err error) bool {
	switch status.Code(err) {
	case codes.OutOfRange, codes.InvalidArgument, codes.Unauthenticated, codes.PermissionDenied, codes.Unimplemented, codes.Canceled:
		return false
	default:
		return true
	}
}
