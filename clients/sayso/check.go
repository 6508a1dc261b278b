package sayso

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// A Seam says what the caller can do with one answer. The gate never answers with something that the seam would
// ignore: without RewriteCall, a rewrite becomes a deny whose message gives the corrected call.
type Seam struct {
	RewriteCall   bool // it can run the call with other arguments
	ReplaceResult bool // it can replace or withhold the result
	ShowReason    bool // the model will see the message of a deny
	AddContext    bool // the model will see a message that comes with an allow or a rewrite
	Prompt        bool // a person sits at the harness, which can ask them: the verdict may be Ask
	SharePrompt   bool // with Prompt: the question goes to the inbox too, and the caller goes on waiting for it
}

// NoWait is the [Options.Wait] that returns at once from a check that needs a person. Its approval stays pending.
const NoWait time.Duration = -1

// Options holds the settings of one check.
type Options struct {
	Seam Seam
	// Wait is how long to wait for a person, after which the check gets a retryable deny and its approval stays
	// pending. Zero waits until the approval expires, or until shortly before the context's deadline.
	Wait time.Duration
	// Final says that the call cannot be sent again once the wait is over, so its approval expires then.
	Final bool
	// OnBehalfOf is the agent that a bridge asks for. It needs a trusted token.
	OnBehalfOf *saysov1.Caller
	// Echo says how to recognise the failure that a deny will cause, for a seam that cannot show a reason.
	Echo *saysov1.Echo
	// ApprovalID makes a call wait on that approval alone and never open another, as a caller with
	// [Seam.SharePrompt] does while the harness asks.
	ApprovalID string
	// RequestID makes a repeated check return the first one's decision. Empty mints one.
	RequestID string
}

// CheckCall asks whether a call may run. It blocks while a person decides, and rides out a restart of the server.
// Ending ctx denies the call but leaves its approval pending: [Client.Cancel] withdraws it.
func (c *Client) CheckCall(ctx context.Context, call Call, opts Options) Decision {
	request := &saysov1.CheckCallRequest{
		RequestId: opts.requestID(), Call: call.proto(), Seam: opts.Seam.proto(),
		Final: opts.Final, OnBehalfOf: opts.OnBehalfOf, Echo: opts.Echo, ApprovalId: opts.ApprovalID,
	}
	start := time.Now()
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.CheckCallResponse, error) {
		request.Wait = opts.waitLeft(start)
		return c.gate.CheckCall(ctx, request, peer)
	})
	if err != nil {
		return NotRun(err)
	}
	d := decisionFromProto(response.GetDecision())
	if d.Verdict == Ask && !opts.Seam.Prompt || d.Verdict == Rewrite && (len(d.Arguments) == 0 || !opts.Seam.RewriteCall) {
		return NotRun(errUnusable)
	}
	return d
}

// CheckResult asks whether the model may see a result. The call is the one that ran, after any rewrite.
// It waits as [Client.CheckCall] does, and never answers Ask.
func (c *Client) CheckResult(ctx context.Context, call Call, result Result, opts Options) Decision {
	request := &saysov1.CheckResultRequest{
		RequestId: opts.requestID(), Call: call.proto(), Result: result.proto(), Seam: opts.Seam.proto(),
		OnBehalfOf: opts.OnBehalfOf,
	}
	start := time.Now()
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.CheckResultResponse, error) {
		request.Wait = opts.waitLeft(start)
		return c.gate.CheckResult(ctx, request, peer)
	})
	if err != nil {
		return Withheld(err)
	}
	d := decisionFromProto(response.GetDecision())
	if d.Verdict == Ask || d.Verdict == Rewrite && (d.Result == nil || len(d.Result.Parts) != len(result.Parts)) {
		return Withheld(errUnusable)
	}
	return d
}

// A Withdrawal names a pending approval of the caller's own, by its id or by what was sent.
type Withdrawal struct {
	ApprovalID string
	Call       *Call           // the call as it was sent, if the id is not known
	Result     *Result         // with Call, if the approval is for a result
	Declined   bool            // the person at the harness said no in its own prompt; that is recorded
	OnBehalfOf *saysov1.Caller // as in [Options]
}

// Cancel withdraws a pending approval, and reports whether there was one.
func (c *Client) Cancel(ctx context.Context, w Withdrawal) (bool, error) {
	request := &saysov1.CancelRequest{ApprovalId: w.ApprovalID, Declined: w.Declined, OnBehalfOf: w.OnBehalfOf}
	if w.Call != nil {
		request.Call = w.Call.proto()
	}
	if w.Result != nil {
		request.Result = w.Result.proto()
	}
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.CancelResponse, error) {
		return c.gate.Cancel(ctx, request, peer)
	})
	return response.GetCancelled(), err
}

// Abandon withdraws the approval of a check that ended because ctx was cancelled. It does nothing if ctx was not,
// so it can follow every check of a caller that will not come back for its answer.
func (c *Client) Abandon(ctx context.Context, w Withdrawal) {
	if !errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer stop()
	_, _ = c.Cancel(ctx, w) // An approval that stays behind expires by itself.
}

// CollectNotes returns, once, the reasons that a session's model could not be shown at the time, and records that
// it was told. onBehalfOf is as in [Options], and usually nil.
func (c *Client) CollectNotes(ctx context.Context, sessionID string, onBehalfOf *saysov1.Caller) (string, error) {
	request := &saysov1.CollectNotesRequest{SessionId: valid(sessionID), OnBehalfOf: onBehalfOf}
	response, err := retry(ctx, c, func(peer grpc.CallOption) (*saysov1.CollectNotesResponse, error) {
		return c.gate.CollectNotes(ctx, request, peer)
	})
	return response.GetMessage(), err
}

func (s Seam) proto() *saysov1.Seam {
	return &saysov1.Seam{
		RewriteCall: s.RewriteCall, ReplaceResult: s.ReplaceResult, ShowReason: s.ShowReason,
		AddContext: s.AddContext, Prompt: s.Prompt, SharePrompt: s.SharePrompt,
	}
}

// waitLeft keeps a retry from starting the wait over.
func (o Options) waitLeft(start time.Time) *durationpb.Duration {
	if o.Wait == 0 {
		return nil
	}
	return durationpb.New(max(0, o.Wait-time.Since(start)))
}

func (o Options) requestID() string {
	if o.RequestID != "" {
		return o.RequestID
	}
	return NewRequestID()
}

// NewRequestID mints 6 bytes of Unix milliseconds and 10 random ones, in hex. Ids that arrive in order are the
// cheapest for the server to store.
func NewRequestID() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixMilli())<<16)
	_, _ = rand.Read(id[6:]) // It never fails.
	var text [2 * len(id)]byte
	hex.Encode(text[:], id[:])
	return string(text[:])
}
