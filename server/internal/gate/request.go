package gate

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

// The limits on what surrounds a call's arguments. All of it is recorded whole.
const (
	maxID       = 128      // a request id
	maxName     = 1 << 10  // a session, call, tool, server, harness, sub-agent or branch
	maxPath     = 4 << 10  // a folder or a remote's address
	maxSymlinks = 64 << 10 // all symbolic links together
	maxParts    = 10_000
)

// plainSeam is assumed when a request states none.
var plainSeam = &saysov1.Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}

// request is a checked CheckCall or CheckResult.
type request struct {
	approval.Waiter
	token  *saysov1.Token
	caller *saysov1.Caller
	call   *saysov1.ToolCall
	result *saysov1.ToolResult // nil before the tool runs
	seam   *saysov1.Seam
	echo   *saysov1.Echo
	// approvalID is the approval that the request has waited on, if any.
	approvalID string
	// only, if set, is the one approval that the request may wait on.
	only string
	// crowded says that the request was too large for the room that was left to wait in.
	crowded bool
}

// options is what both kinds of request have in common.
type options interface {
	GetRequestId() string
	GetSeam() *saysov1.Seam
	GetWait() *durationpb.Duration
}

func newRequest(token *saysov1.Token, onBehalfOf *saysov1.Caller, call *saysov1.ToolCall, result *saysov1.ToolResult) (*request, error) {
	caller, err := agentOf(token, onBehalfOf)
	if err != nil {
		return nil, err
	}
	if err := checkCall(call); err != nil {
		return nil, err
	}
	if len(result.GetParts()) > maxParts {
		return nil, fault.TooLarge.Errorf("a result has at most %d parts: join some of them", maxParts)
	}
	call.SessionId = sessionOf(token, call.GetSessionId())
	return &request{token: token, caller: caller, call: call, result: result}, nil
}

func agentOf(token *saysov1.Token, onBehalfOf *saysov1.Caller) (*saysov1.Caller, error) {
	switch {
	case onBehalfOf == nil:
		return token.GetCaller(), nil
	case !token.GetTrusted():
		return nil, fault.Forbidden.Errorf("only a trusted token may ask for another agent: mint one with `sayso token create --role agent --trusted`")
	case onBehalfOf.GetName() == "" || len(onBehalfOf.String()) > maxPath:
		return nil, fault.Invalid.Errorf("on_behalf_of needs a name, and holds at most %d bytes", maxPath)
	}
	return onBehalfOf, nil
}

// sessionOf returns the session that a request is in: that of its token, if the token is bound to one.
func sessionOf(token *saysov1.Token, claimed string) string {
	if token.GetSessionId() != "" {
		return token.GetSessionId()
	}
	return claimed
}

func checkCall(c *saysov1.ToolCall) error {
	if c.GetTool() == "" {
		return fault.Invalid.Errorf("the call names no tool: set call.tool")
	}
	if c.GetArguments() != "" && len(c.GetRawArguments()) > 0 {
		return fault.Invalid.Errorf("set call.arguments or call.raw_arguments, not both")
	}
	links, git := 0, c.GetGit()
	for from, to := range c.GetSymlinks() {
		links += len(from) + len(to) + 8
	}
	for _, f := range [...]struct {
		name        string
		size, limit int
	}{
		{"harness", len(c.GetHarness()), maxName}, {"session_id", len(c.GetSessionId()), maxName}, {"call_id", len(c.GetCallId()), maxName},
		{"tool", len(c.GetTool()), maxName}, {"server", len(c.GetServer()), maxName}, {"subagent", len(c.GetSubagent()), maxName},
		{"cwd", len(c.GetCwd()), maxPath}, {"workspace", len(c.GetWorkspace()), maxPath}, {"home", len(c.GetHome()), maxPath},
		{"git", len(git.GetBranch()) + len(git.GetUpstream()) + len(git.GetRemote()) + len(git.GetRemoteUrl()) + len(git.GetDefaultBranch()), maxPath},
		{"symlinks", links, maxSymlinks},
	} {
		if f.size > f.limit {
			return fault.TooLarge.Errorf("call.%s has %d bytes and the limit is %d", f.name, f.size, f.limit)
		}
	}
	if git != nil {
		git.ProtoReflect().SetUnknown(nil) // They would be recorded, unmasked and unbounded.
	}
	return nil
}

// apply takes in the request's id, its seam and how long it can wait.
func (r *request) apply(ctx context.Context, opts options, now time.Time) error {
	if r.RequestID = opts.GetRequestId(); r.RequestID == "" {
		r.RequestID = ident.New(now)
	}
	if len(r.RequestID) > maxID || len(r.echo.GetId())+len(r.echo.GetHost()) > maxName {
		return fault.TooLarge.Errorf("request_id holds at most %d bytes, and echo %d", maxID, maxName)
	}
	if r.seam = opts.GetSeam(); r.seam == nil {
		r.seam = plainSeam
	}
	if wait := opts.GetWait(); wait != nil {
		r.Until = now.Add(max(0, wait.AsDuration()))
	}
	if deadline, ok := ctx.Deadline(); ok {
		// Leave time to record the decision and send it.
		left := time.Until(deadline)
		if until := now.Add(left - min(left/5, 2*time.Second)); r.Until.IsZero() || until.Before(r.Until) {
			r.Until = until
		}
	}
	return nil
}

func (r *request) phase() saysov1.Phase {
	if r.result != nil {
		return saysov1.Phase_PHASE_RESULT
	}
	return saysov1.Phase_PHASE_CALL
}

// size returns the bytes of the arguments and the result.
func (r *request) size() int {
	size := len(r.call.GetArguments()) + len(r.call.GetRawArguments())
	for _, p := range r.result.GetParts() {
		size += len(p.GetText()) + len(p.GetRawText())
	}
	return size
}

// writeID makes the request's decision idempotent. It covers the content, so that a request id which is used again
// for another call, or by another agent, can never fetch an earlier yes.
func (r *request) writeID(sum []byte) string {
	return ident.Digest(r.caller.GetName(), r.caller.GetUser(), r.RequestID, string(sum))
}

// fidelity returns the length and hash of the call and result as they were sent.
func (r *request) fidelity() *saysov1.Fidelity {
	c := r.call
	arguments := wire.Arguments(c)
	texts := append(make([]string, 0, 10), r.phase().String(), c.GetSessionId(), c.GetCwd(), c.GetWorkspace(), c.GetTool(), c.GetServer(), arguments)
	sum := ident.Sum(append(texts, wire.Parts(r.result)...)...)
	return &saysov1.Fidelity{Length: int64(r.size()), Sha256: sum[:]}
}
