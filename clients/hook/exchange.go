package hook

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/hook/internal/ticket"
	"github.com/sayso-gate/sayso/clients/internal/facts"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// rulesAnswerWithin is how long a check takes at most if no person is asked, on a machine that is not overloaded.
const rulesAnswerWithin = 10 * time.Millisecond

// An exchange puts one event to the gate.
type exchange struct {
	client *sayso.Client
	event  adapter.Event
}

// run returns the decision, and whether the harness should be told of it.
func (x exchange) run(ctx context.Context) (sayso.Decision, bool) {
	facts.Add(&x.event.Call, x.event.Project)
	// Catching signals starts two threads, and matters only to a hook that waits for a person.
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	catch := func() {
		signalled, _ := untilSignal(ctx) // Undoing this takes time, and the process is about to end.
		context.AfterFunc(signalled, interrupt)
	}
	if x.event.Kind == adapter.Prompting {
		catch()
	} else {
		defer time.AfterFunc(rulesAnswerWithin, catch).Stop()
	}

	switch x.event.Kind {
	case adapter.Call:
		return x.call(ctx), true
	case adapter.Result:
		return x.result(ctx), true
	case adapter.Declined:
		_, _ = x.client.Cancel(ctx, sayso.Withdrawal{Call: &x.event.Call, Declined: true}) // The call does not run either way.
		return sayso.Decision{}, false
	default:
		return x.prompt(ctx)
	}
}

func (x exchange) call(ctx context.Context) sayso.Decision {
	call, id := x.event.Call, sayso.NewRequestID()
	d := x.check(ctx, call, sayso.Options{Seam: x.event.Seam, RequestID: id})
	x.client.Abandon(ctx, sayso.Withdrawal{Call: &call})
	approval := d.Detail.GetApprovalId()
	if d.Verdict == sayso.Ask && x.event.Seam.SharePrompt && approval != "" || x.event.PromptMayFollow && d.Allowed() && adapter.ByPerson(d) {
		// Without the ticket the person answers at the harness, which is no reason to fail the call.
		_ = ticket.Leave(ticket.Key(call, effective(d, call)), ticket.Ticket{RequestID: id, ApprovalID: approval, CallID: call.ID, Arguments: call.Arguments})
	}
	return d
}

// prompt answers for a person whom the harness asks by itself, if sayso has their answer or gets it first.
func (x exchange) prompt(ctx context.Context) (sayso.Decision, bool) {
	call, opts, waiting := x.event.Call, sayso.Options{Seam: x.event.Seam}, x.event.Kind == adapter.Prompting
	key := ticket.Key(call, call.Arguments)
	earlier, found := ticket.Take(key)
	switch {
	case found && waiting:
		call.ID, call.Arguments, opts.ApprovalID = earlier.CallID, earlier.Arguments, earlier.ApprovalID
	case found:
		// The gate repeats its decision, so the person is not asked twice.
		call.ID, call.Arguments, opts.RequestID = earlier.CallID, earlier.Arguments, earlier.RequestID
		opts.Seam.RewriteCall = true
	case waiting:
		return sayso.Decision{}, false // The question is the harness's own.
	case os.Getenv(RunVariable) != "":
		return sayso.Decision{}, false // The call has been judged, and a strict session would count it twice.
	}

	d := x.check(ctx, call, opts)
	x.client.Abandon(ctx, sayso.Withdrawal{ApprovalID: opts.ApprovalID, Call: &x.event.Call, Declined: waiting})
	switch {
	case !d.Allowed():
		// While the prompt is open, a fault or an expiry leaves the question with the person.
		return d, !waiting || adapter.ByPerson(d) || d.Detail.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_RULE
	case ticket.Key(call, effective(d, call)) == key:
		d.Verdict, d.Arguments = sayso.Allow, nil
		return d, true
	default:
		// What was approved is not what the harness is about to run. It may run only as a rewrite.
		return d, d.Verdict == sayso.Rewrite
	}
}

func (x exchange) result(ctx context.Context) sayso.Decision {
	d := x.client.CheckResult(ctx, x.event.Call, x.event.Result, sayso.Options{Seam: x.event.Seam})
	x.client.Abandon(ctx, sayso.Withdrawal{Call: &x.event.Call, Result: &x.event.Result})
	return d
}

func (x exchange) check(ctx context.Context, call sayso.Call, opts sayso.Options) sayso.Decision {
	d := x.client.CheckCall(ctx, call, opts)
	if len(d.Arguments) == 0 || d.Verdict == sayso.Deny || d.Verdict == sayso.Allow {
		d.Arguments = nil
		return d
	}
	// New arguments go into the answer as they are, and a harness runs the original call if it cannot parse that.
	arguments, err := rawjson.Parse(d.Arguments)
	if err != nil || !arguments.IsObject() {
		return sayso.NotRun(errors.New("the rewritten arguments are not a JSON object. Correct the rule or the edit that made them"))
	}
	d.Arguments = arguments
	return d
}

// failure returns the deny for an event that cannot be put to the gate, and whether the harness should be told of it.
func failure(kind adapter.Kind, err error) (sayso.Decision, bool) {
	switch {
	case err == nil:
		return sayso.Decision{}, false
	case kind == adapter.Result:
		return sayso.Withheld(err), true
	default:
		return sayso.NotRun(err), kind == adapter.Call || kind == adapter.Permission
	}
}

// effective returns the arguments that a call runs with after a decision.
func effective(d sayso.Decision, call sayso.Call) []byte {
	if d.Arguments != nil {
		return d.Arguments
	}
	return call.Arguments
}

func untilSignal(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
