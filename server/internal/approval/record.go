package approval

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Short names for the states.
const (
	Pending   = saysov1.ApprovalState_APPROVAL_STATE_PENDING
	Held      = saysov1.ApprovalState_APPROVAL_STATE_HELD
	Approved  = saysov1.ApprovalState_APPROVAL_STATE_APPROVED
	Edited    = saysov1.ApprovalState_APPROVAL_STATE_EDITED
	Rejected  = saysov1.ApprovalState_APPROVAL_STATE_REJECTED
	Expired   = saysov1.ApprovalState_APPROVAL_STATE_EXPIRED
	Cancelled = saysov1.ApprovalState_APPROVAL_STATE_CANCELLED
)

// Record is an approval as it was read, with what the desk keeps to itself.
type Record struct {
	*saysov1.Approval
	private
	version  int64
	advanced bool // a deadline has changed it since it was read
}

type private struct {
	// Subject is the call that approvers see, which after an edit is the edited one.
	Subject grant.Subject `json:"subject"`
	// Session is what the rules knew when the approval opened, for judging an edit.
	Session policy.Session `json:"session"`
	// Requests are the ids of the latest requests that waited.
	Requests []string `json:"requests,omitempty"`
	Votes    []vote   `json:"votes,omitempty"`
	// EditRevision is the revision that the latest edit made.
	EditRevision int64 `json:"edit_revision,omitempty"`
	// EchoID and EchoHost are those of the request that opened it.
	EchoID   string `json:"echo_id,omitempty"`
	EchoHost string `json:"echo_host,omitempty"`
}

// vote is one person's yes.
type vote struct {
	Person string `json:"person"`
	// Counts lists the requirements that the person could answer for, by index.
	Counts []int `json:"counts"`
	// Terms is the grant that they wanted to give, if any.
	Terms *terms `json:"terms,omitempty"`
}

const openIndex = "open"

func recordKey(id string) string { return "approval/" + id }

func agentIndex(agent *saysov1.Caller) string { return "open/" + ident.Agent(agent) }

func sessionIndex(agent *saysov1.Caller, id string) string { return "open/" + ident.Session(agent, id) }

func decode(item store.Item) (*Record, error) {
	r := &Record{Approval: &saysov1.Approval{}, version: item.Version}
	return r, store.Decode(item, &r.private, r.Approval)
}

func isOpen(a *saysov1.Approval) bool { return a.GetState() == Pending || a.GetState() == Held }

// GetID returns the approval's id, or "" if there is no approval.
func (r *Record) GetID() string {
	if r == nil {
		return ""
	}
	return r.GetId()
}

// Key returns the key that the approval is stored under.
func (r *Record) Key() string { return recordKey(r.GetId()) }

// Open reports whether the approval still waits for people.
func (r *Record) Open() bool { return isOpen(r.Approval) }

// Yes reports whether people approved, with or without an edit.
func (r *Record) Yes() bool { return r.GetState() == Approved || r.GetState() == Edited }

// commit returns the write that stores the approval as it now stands and announces it.
func (r *Record) commit() store.Write {
	r.Revision++
	put := store.Put{Key: recordKey(r.GetId()), Version: r.version, Value: store.Encode(r.private, r.Approval)}
	if r.Open() {
		put.Due = r.due()
		put.Indexes = []string{openIndex, agentIndex(r.GetCaller()), sessionIndex(r.GetCaller(), r.GetCall().GetSessionId())}
	} else {
		put.Expires = r.GetSettled().AsTime().Add(keepSettled)
	}
	change := store.Append{Stream: store.Approvals, Data: store.Encode(nil, r.Approval)}
	return store.Write{Puts: []store.Put{put}, Appends: []store.Append{change}}
}

// due returns the next time at which an open approval changes by itself.
func (r *Record) due() time.Time {
	due := r.GetDeadline().AsTime()
	for _, req := range r.GetRequirements() {
		if len(req.GetStandIn()) > 0 && !req.GetStandingIn() {
			due = earlier(due, req.GetStandInTime().AsTime())
		}
	}
	return due
}

// advance applies the deadlines that have passed, and reports whether there were any.
func (r *Record) advance(now time.Time) bool {
	if !r.Open() || now.Before(r.due()) {
		return false
	}
	r.advanced = true
	if deadline := r.GetDeadline().AsTime(); !now.Before(deadline) {
		r.end(Expired, deadline)
		return true
	}
	for _, req := range r.GetRequirements() {
		req.StandingIn = len(req.GetStandIn()) > 0 && !now.Before(req.GetStandInTime().AsTime())
	}
	return true
}

// end settles an approval that nobody finished answering. A hold was already a no, so it stays one.
func (r *Record) end(state saysov1.ApprovalState, now time.Time) {
	if r.GetState() == Held {
		state = Rejected
	}
	r.settle(state, now)
}

func (r *Record) settle(state saysov1.ApprovalState, now time.Time) {
	r.State, r.Settled = state, timestamppb.New(now)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
