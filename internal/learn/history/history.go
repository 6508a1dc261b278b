// Package history reads recorded decisions, oldest first, from a server or an exported file.
//
// It does the bookkeeping that every reader of the record needs: an answer may come with its decision or in a later
// event, and several decisions may belong to one question.
package history

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
)

const (
	// maxAhead bounds the batches in memory, however many cores there are.
	maxAhead = 64
	// maxApprovals is how many approvals are remembered at least, to tell a retry from a new question.
	maxApprovals = 1 << 15
	maxTitle     = 300
)

// An Entry is a decision with what people made of it.
type Entry struct {
	*saysov1.Decision
	// Retry says that the call is counted with another decision: it was told to go on waiting, or its question was seen before.
	Retry bool
	// Said holds what people answered, here or at the harness's own prompt. One question has it once.
	Said []*saysov1.Answer
}

// Question reports whether the rules put a new question to people, or would have but for observe mode.
func (e Entry) Question() bool {
	return !e.Retry && e.GetRulesVerdict() == saysov1.Verdict_VERDICT_ASK && e.GetDecidedBy() != saysov1.DecidedBy_DECIDED_BY_GRANT
}

// Rejection returns the answer that rejected the call, if one did.
func (e Entry) Rejection() *saysov1.Answer {
	for _, a := range e.Said {
		if !a.GetApproved() {
			return a
		}
	}
	return nil
}

// Edited reports whether a person changed the call, which is no approval of it as it was sent.
func (e Entry) Edited() bool { return slices.ContainsFunc(e.Said, (*saysov1.Answer).GetEdited) }

// Approved reports whether people approved the call as it was sent.
func (e Entry) Approved() bool { return len(e.Said) > 0 && e.Rejection() == nil && !e.Edited() }

// Example returns the entry in short.
func (e Entry) Example() *saysov1.Example {
	example := &saysov1.Example{DecisionId: e.GetId(), Time: e.GetTime(), Title: Title(e.Decision), Answer: e.Rejection()}
	if example.Answer == nil && len(e.Said) > 0 {
		example.Answer = e.Said[len(e.Said)-1]
	}
	return example
}

// Title returns a decision's call in one line of bounded length.
func Title(d *saysov1.Decision) string { return card.Clip(d.GetTitle(), maxTitle) }

// Exact reports whether a record holds just what the rules saw.
func Exact(d *saysov1.Decision) bool {
	return d.GetCall() != nil && !d.GetFidelity().GetMasked() && !d.GetFidelity().GetCut()
}

// Input returns what the rules saw when they made a decision, as far as its record shows.
func Input(d *saysov1.Decision) policy.Input {
	result := d.GetOriginalResult()
	if result == nil && d.GetPhase() == saysov1.Phase_PHASE_RESULT {
		result = &saysov1.ToolResult{}
	}
	in := wire.Input(d.GetCall(), result, d.GetCaller(), d.GetSession(), d.GetTime().AsTime())
	in.Gate = wire.Gate(d.GetGate())
	return in
}

// A Source hands over its batches in order. It may be read more than once.
type Source struct {
	read func(ctx context.Context, yield func(batch) error) error
	// Progress, if set, hears how many decisions have been visited, and about what share of all that is.
	Progress func(decisions int64, share float64)
}

// batch is a run of entries. Decoding is left to whoever works on it.
type batch struct {
	decode func() ([]Entry, error)
	share  float64
}

// Each visits the entries in order.
func (s Source) Each(ctx context.Context, visit func(Entry)) error {
	return Map(ctx, s, 1, func(*saysov1.Decision) struct{} { return struct{}{} }, func(e Entry, _ struct{}) { visit(e) })
}

// Map runs work on every decision, on so many goroutines, and visits the entries in order with its outcome.
// Its memory does not grow with the source.
func Map[T any](ctx context.Context, s Source, workers int, work func(*saysov1.Decision) T, visit func(Entry, T)) error {
	type job struct {
		batch
		entries  []Entry
		outcomes []T
		err      error
		done     chan struct{}
	}
	ahead := min(4*workers, maxAhead)
	// A job enters todo only once it is in ordered, so the visitor never waits for one that no worker will take.
	todo, ordered := make(chan *job, ahead+1), make(chan *job, ahead)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(todo)
		defer close(ordered)
		return s.read(ctx, func(b batch) error {
			j := &job{batch: b, done: make(chan struct{})}
			select {
			case ordered <- j:
				todo <- j
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	for range workers {
		group.Go(func() error {
			for j := range todo {
				j.entries, j.err = j.decode()
				j.outcomes = make([]T, len(j.entries))
				for i := 0; i < len(j.entries) && ctx.Err() == nil; i++ {
					j.outcomes[i] = work(j.entries[i].Decision)
				}
				close(j.done)
			}
			return nil
		})
	}
	group.Go(func() error {
		var seen approvals
		var count int64
		for j := range ordered {
			if <-j.done; j.err != nil {
				return j.err
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			for i, e := range j.entries {
				visit(seen.place(e), j.outcomes[i])
			}
			if count += int64(len(j.entries)); s.Progress != nil {
				s.Progress(count, j.share)
			}
		}
		return nil
	})
	return group.Wait()
}

// approvals remembers of each recent approval whether its answer has been seen.
type approvals struct{ newer, older map[string]bool }

// place fills in an entry's Retry and Said.
func (a *approvals) place(e Entry) Entry {
	if e.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_WAITING {
		e.Retry = true
		return e
	}
	if e.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_PERSON {
		e.Said = e.GetAnswers()
	}
	id := e.GetApprovalId()
	if id == "" {
		return e
	}
	answered, seen := a.newer[id]
	if !seen {
		answered, seen = a.older[id]
	}
	if e.Retry = seen; answered {
		e.Said = nil
	}
	if a.newer == nil || len(a.newer) >= maxApprovals {
		a.newer, a.older = map[string]bool{}, a.newer
	}
	a.newer[id] = answered || len(e.Said) > 0
	return e
}
