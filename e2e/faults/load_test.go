//go:build e2e

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// pause lets time pass, for the pace of the load and the length of a fault. It reports whether ctx is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// agent makes calls until ctx ends, each through any replica. It finishes the call that it has begun.
func (w *world) agent(ctx context.Context, number int, gates []*sayso.Client, pace time.Duration) {
	random := rand.New(rand.NewPCG(w.seed, uint64(number)))
	for n := 0; pause(ctx, pace); n++ {
		c := sayso.Call{SessionID: fmt.Sprint("session-", number, "-", n/100), Arguments: fmt.Appendf(nil, `{"agent":%d,"n":%d}`, number, n)}
		first := random.IntN(len(gates))
		send := func(tool string, through int) {
			c := c
			c.Tool = tool
			w.check(gates[through%len(gates)], c)
		}
		switch roll := random.IntN(1000); {
		case roll < 30:
			send(risky, first)
		case roll < 48:
			var twin sync.WaitGroup
			twin.Go(func() { send(risky, first+1) })
			send(risky, first)
			twin.Wait()
		case roll < 56:
			send(routine, first)
			send(routine, first+1)
		case roll < 58:
			send(urgent, first)
		case roll < 160:
			send(harmful, first)
		default:
			send(safe, first)
		}
	}
}

func (w *world) check(gate *sayso.Client, c sayso.Call) {
	ctx, cancel := context.WithTimeout(w.t.Context(), 2*testenv.Patience)
	defer cancel()
	made := call{span: span{begin: w.now()}, request: sayso.NewRequestID(), tool: c.Tool, arguments: string(c.Arguments)}
	d := gate.CheckCall(ctx, c, sayso.Options{RequestID: made.request})
	made.end, made.allowed, made.decision = w.now(), d.Allowed(), d.Detail
	w.update(func() { w.calls = append(w.calls, made) })
	switch {
	case made.recorded():
		w.decisions.Add(1)
	case d.Err != nil && status.Code(d.Err) != codes.Unavailable && w.t.Context().Err() == nil:
		w.t.Errorf("%s %s: %v", c.Tool, c.Arguments, d.Err)
	default:
		pause(ctx, 50*time.Millisecond)
	}
	if d.Detail.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_WAITING {
		w.t.Errorf("%s %s was left waiting for approval %s", c.Tool, c.Arguments, d.Detail.GetApprovalId())
	}
}

// approver answers every approval that it hears of, until ctx ends. The other approvers race it.
func (w *world) approver(ctx context.Context, number int, gate *sayso.Client) {
	desk := saysov1.NewApprovalServiceClient(gate.Conn())
	random := rand.New(rand.NewPCG(w.seed, 1<<32+uint64(number)))
	var answering sync.WaitGroup
	defer answering.Wait()
	var busy sync.Map
	for pause(ctx, 20*time.Millisecond) {
		stream, err := desk.Watch(ctx, &saysov1.ApprovalServiceWatchRequest{})
		for err == nil {
			var m *saysov1.ApprovalServiceWatchResponse
			if m, err = stream.Recv(); m.GetApproval().GetState() != pending {
				continue
			}
			shown := m.GetApproval()
			if _, twice := busy.LoadOrStore(shown.GetId(), true); twice {
				continue
			}
			a := answer{approval: shown.GetId(), person: approverName(number), arguments: shown.GetCall().GetArguments(), yes: random.IntN(3) > 0}
			a.grants = a.yes && shown.GetCall().GetTool() == routine
			thought := time.Duration(random.IntN(3)) * time.Millisecond
			if shown.GetCall().GetTool() == urgent {
				thought = time.Until(shown.GetDeadline().AsTime()) - 8*thought
			}
			answering.Go(func() {
				defer busy.Delete(a.approval)
				if pause(ctx, thought) {
					w.resolve(desk, a)
				}
			})
		}
	}
}

func approverName(number int) string { return fmt.Sprint("approver-", number+1) }

// resolve gives an answer, again and again until a server says what became of it.
func (w *world) resolve(desk saysov1.ApprovalServiceClient, a answer) {
	req := &saysov1.ResolveRequest{Id: a.approval, Resolution: saysov1.Resolution_RESOLUTION_REJECT}
	if a.yes {
		req.Resolution = saysov1.Resolution_RESOLUTION_APPROVE
	}
	if a.grants {
		req.Grant = &saysov1.GrantTerms{Session: true}
	}
	a.begin, a.result = w.now(), lost
	for {
		_, err := desk.Resolve(w.t.Context(), req)
		switch status.Code(err) {
		case codes.OK:
			a.result = won
			w.settled.Add(1)
		case codes.FailedPrecondition:
		case codes.NotFound, codes.Canceled: // A failover took back an approval whose opening was never acknowledged, or the test is over.
			return
		case codes.Unavailable, codes.DeadlineExceeded:
			a.result = eitherOr
			pause(w.t.Context(), 50*time.Millisecond)
			continue
		default:
			w.t.Errorf("answering %s: %v", a.approval, err)
			return
		}
		a.end = w.now()
		w.update(func() { w.answers = append(w.answers, a) })
		return
	}
}

// watcher notes every decision from the start. It reads nothing while somebody holds stall.
func (w *world) watcher(ctx context.Context, name string, gate *sayso.Client, stall sync.Locker) {
	for entry, err := range gate.WatchDecisions(ctx, sayso.WatchOptions{FromStart: true, Started: func(string) { w.watching.Store(name, true) }}) {
		if err != nil && ctx.Err() == nil {
			w.t.Errorf("%s: %v", name, err)
		}
		if entry.Decision != nil {
			stall.Lock()
			w.update(func() { w.watched[name] = append(w.watched[name], entry.Cursor) })
			stall.Unlock()
		}
	}
}
