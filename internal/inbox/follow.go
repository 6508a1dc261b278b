package inbox

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/desktop"
	"github.com/sayso-gate/sayso/internal/view"
)

const (
	retryDelay = 500 * time.Millisecond
	// quietPeriod is the least time between two notifications.
	quietPeriod = 3 * time.Second
)

// A Change is one thing that [Follow] has learnt. One of Approval, Gone, Synced and Lost is set.
type Change struct {
	Approval *saysov1.Approval // as it now stands
	New      bool              // Approval is open, and was not known before
	Gone     string            // the id of an approval that left while the connection was down
	Synced   bool              // every open approval has been reported
	Lost     error             // the connection broke, and Follow is trying again
	Now      time.Time         // the server's clock, or zero
}

// Follow reports the open approvals and then each change to them, once, across reconnections.
// It ends with ctx, with an error from report, or with an error that trying again will not cure,
// which includes a server that cannot be reached in the first place.
func Follow(ctx context.Context, client saysov1.ApprovalServiceClient, report func(Change) error) error {
	f := follower{client: client, report: report, open: map[string]int64{}}
	for {
		err := f.watch(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if !f.everSynced || !transient(err) {
			return err
		}
		if !f.lost {
			f.lost = true
			if err := report(Change{Lost: err}); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryDelay):
		}
	}
}

func transient(err error) bool {
	switch status.Code(err) {
	case codes.Unavailable, codes.Aborted, codes.ResourceExhausted, codes.OutOfRange, codes.Internal, codes.Canceled:
		return true
	default:
		return errors.Is(err, io.EOF)
	}
}

type follower struct {
	client           saysov1.ApprovalServiceClient
	report           func(Change) error
	open             map[string]int64 // the revision last reported, by id
	everSynced, lost bool
}

func (f *follower) watch(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := f.client.Watch(ctx, &saysov1.ApprovalServiceWatchRequest{})
	if err != nil {
		return err
	}
	missing := make(map[string]bool, len(f.open))
	for id := range f.open {
		missing[id] = true
	}
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		var now time.Time
		if message.GetNow() != nil {
			now = message.GetNow().AsTime()
		}
		if a := message.GetApproval(); a != nil {
			delete(missing, a.GetId())
			if err := f.update(a, now); err != nil {
				return err
			}
		}
		if message.GetSynced() {
			if err := f.catchUp(ctx, missing, now); err != nil {
				return err
			}
		}
	}
}

func (f *follower) update(a *saysov1.Approval, now time.Time) error {
	revision, known := f.open[a.GetId()]
	if known && a.GetRevision() <= revision || !known && !view.Open(a) {
		return nil
	}
	if f.open[a.GetId()] = a.GetRevision(); !view.Open(a) {
		delete(f.open, a.GetId())
	}
	return f.report(Change{Approval: a, New: !known, Now: now})
}

// catchUp finds out what became of the approvals that a new snapshot no longer holds.
func (f *follower) catchUp(ctx context.Context, missing map[string]bool, now time.Time) error {
	for id := range missing {
		reply, err := f.client.Get(ctx, &saysov1.ApprovalServiceGetRequest{Id: id})
		if err == nil {
			err = f.update(reply.GetApproval(), now)
		} else if !transient(err) {
			delete(f.open, id)
			err = f.report(Change{Gone: id})
		}
		if err != nil {
			return err
		}
	}
	f.everSynced, f.lost = true, false
	return f.report(Change{Synced: true, Now: now})
}

// Notifying wraps report so that approvals that arrive after the first snapshot also raise a
// desktop notification. A burst raises one.
func Notifying(ctx context.Context, report func(Change) error) func(Change) error {
	var (
		synced bool
		last   time.Time
	)
	return func(c Change) error {
		if synced = synced || c.Synced; synced && c.New && time.Since(last) >= quietPeriod {
			last = time.Now()
			go func() {
				// The approval is on the screen already, so a system without notifications loses nothing.
				_ = desktop.Notify(ctx, "sayso: "+view.Agent(c.Approval.GetCaller())+" is waiting", c.Approval.GetTitle())
			}()
		}
		return report(c)
	}
}
