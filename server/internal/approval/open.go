package approval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Question is a call or result that the rules leave to people.
type Question struct {
	Caller *saysov1.Caller
	// Call and Result are as the agent sent them. Result is nil before the tool runs.
	Call     *saysov1.ToolCall
	Result   *saysov1.ToolResult
	Session  policy.Session
	Judgment *policy.Judgment
	Subject  grant.Subject
	Echo     *saysov1.Echo
}

// Waiter is a request that waits for an answer.
type Waiter struct {
	RequestID string
	// Until is when it must leave, by the store's clock. Zero means never.
	Until time.Time
	// Final says that the call cannot be sent again, so that the approval ends when the waiter leaves.
	Final bool
}

// Slot is the place where one agent's session keeps the approval for one exact call. A model's retry has a new
// call id, and finds its approval here.
type Slot struct {
	key     string
	version int64
}

// Find returns the slot of a call, and the approval in it, if any.
func (d *Desk) Find(ctx context.Context, agent *saysov1.Caller, session string, s grant.Subject) (Slot, *Record, error) {
	slot := Slot{key: "slot/" + ident.Digest(ident.Session(agent, session), s.Exact)}
	var id string
	var err error
	if slot.version, err = store.Load(ctx, d.cfg.Store, slot.key, &id, nil); err != nil || id == "" {
		return slot, nil, err
	}
	r, err := d.Load(ctx, id)
	return slot, r, err
}

// Fill returns the write that puts an approval in the slot.
func (s Slot) Fill(r *Record) store.Write {
	expires := r.GetDeadline().AsTime().Add(keepSettled)
	return store.Write{Puts: []store.Put{{Key: s.key, Version: s.version, Value: store.Encode(r.GetId(), nil), Expires: expires}}}
}

// Refusal says why a question cannot be put.
type Refusal struct {
	By   saysov1.DecidedBy
	Text string
}

func (r *Refusal) Error() string { return r.Text }

// Draft returns the approval for a question. It exists once the caller has committed [Record.Begin].
// The error is a [*Refusal] if nobody could answer, or if too much is pending already.
func (d *Desk) Draft(ctx context.Context, q Question) (*Record, error) {
	now := d.cfg.Store.Now()
	r := &Record{
		Approval: &saysov1.Approval{Id: ident.New(now), State: Pending, Caller: q.Caller, Created: timestamppb.New(now)},
		private:  private{Subject: q.Subject, Session: q.Session, EchoID: q.Echo.GetId(), EchoHost: q.Echo.GetHost()},
	}
	var timeout time.Duration
	r.Requirements, timeout = route(q.Judgment.Reasons, q.Caller, now, d.cfg.Timeout)
	r.Deadline = timestamppb.New(now.Add(timeout))

	switch who, err := d.unanswerable(ctx, r.Approval); {
	case err != nil:
		return nil, err
	case who != "":
		return nil, &Refusal{saysov1.DecidedBy_DECIDED_BY_NO_APPROVER, fmt.Sprintf(
			"This needs a yes from %s, and too few such people have a sayso token, so nobody could answer. "+
				"Do not retry this call. Tell the user: an admin can add approvers with `sayso token create --role approver`.", who)}
	}
	r.present(q)
	if err := d.makeRoom(ctx, r.Approval); err != nil {
		return nil, err
	}
	return r, nil
}

// Begin returns the write that opens a drafted approval in its slot.
func (r *Record) Begin(slot Slot, w Waiter) store.Write {
	r.attach(w)
	write := slot.Fill(r)
	write.Add(r.commit())
	return write
}

// attach notes that a request waits, and reports whether that is news.
func (r *Record) attach(w Waiter) bool {
	if slices.Contains(r.Requests, w.RequestID) && r.GetCallerDeadline().AsTime().After(w.Until.Add(-time.Second)) && !w.Until.IsZero() {
		return false
	}
	const keep = 8
	r.Requests = slices.DeleteFunc(r.Requests, func(id string) bool { return id == w.RequestID })
	r.Requests = append(r.Requests[max(0, len(r.Requests)+1-keep):], w.RequestID)
	until := r.GetDeadline().AsTime()
	if !w.Until.IsZero() {
		until = earlier(until, w.Until)
	}
	if w.Final {
		r.Deadline = timestamppb.New(until)
	}
	// An identical call may be waiting for longer.
	if until.After(r.GetCallerDeadline().AsTime()) {
		r.CallerDeadline = timestamppb.New(until)
	}
	return true
}

// OutcomeFor reports whether a settled approval is the outcome of this request. A yes goes to one request only,
// a rejection also to the others that waited on it, and a timeout or cancellation only to those that waited.
func (r *Record) OutcomeFor(requestID string, now time.Time) bool {
	fresh := !r.GetCollected() && now.Before(r.GetSettled().AsTime().Add(collectWithin))
	switch {
	case r.Open():
		return false
	case r.Yes():
		return fresh
	}
	return slices.Contains(r.Requests, requestID) || fresh && r.GetState() == Rejected
}

// Collect returns the write that spends the outcome. It belongs in the same write as the decision.
func (r *Record) Collect(told bool) store.Write {
	r.Collected, r.Told = true, r.GetTold() || told
	return r.commit()
}

// MarkTold returns the write that notes that the model has been given the answer's text.
func (r *Record) MarkTold() store.Write {
	r.Told = true
	return r.commit()
}
