//go:build e2e

package faults

import (
	"sync"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// The tools of testdata/team.rego.
const (
	safe    = "safe"    // a rule allows it
	harmful = "harmful" // a rule denies it
	risky   = "risky"   // people decide; sometimes two identical calls wait at once
	routine = "routine" // people decide, and a yes comes with a grant; the call is then repeated
	urgent  = "urgent"  // people decide, and their answers race the approval's expiry
)

// span is when an operation began and ended, since the history began.
type span struct{ begin, end time.Duration }

// call is one check as its agent saw it.
type call struct {
	span
	request, tool, arguments string
	allowed                  bool
	decision                 *saysov1.Decision // nil if the gate gave none
}

// recorded reports whether the gate claimed to have recorded the call's decision.
func (c call) recorded() bool { return c.decision != nil && !c.decision.GetUnrecorded() }

// result is what an approver heard of their answer.
type result int

const (
	won      result = iota // it settled the approval
	lost                   // the approval was already settled
	eitherOr               // an attempt got no reply, and the next found the approval settled, perhaps by that attempt
)

// answer is one person's answer, with all their attempts to give it.
type answer struct {
	span
	approval, person string
	arguments        string // of the call that the person was shown
	yes, grants      bool
	result           result
}

// history is all that clients saw during a run, and all that the servers held at its end.
type history struct {
	started time.Time

	mu      sync.Mutex
	calls   []call
	answers []answer
	watched map[string][]string // the cursors that each watcher got

	record    []*saysov1.Decision          // oldest first
	approvals map[string]*saysov1.Approval // nil for one that no longer exists
	unsound   []string                     // what `verify` found
}

func newHistory() *history {
	return &history{started: time.Now(), watched: map[string][]string{}, approvals: map[string]*saysov1.Approval{}}
}

func (h *history) now() time.Duration { return time.Since(h.started) }

func (h *history) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}
