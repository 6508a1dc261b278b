// Package note keeps what a model should have been told but could not be, until its next chance.
//
// Each agent has one box. A note leaves it in the same write as the decision that delivers it, so it arrives once.
package note

import (
	"context"
	"slices"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Lifetime is how long a note waits for its chance.
const Lifetime = 10 * time.Minute

// maxNotes bounds a box. The oldest note makes room for a new one, but a rule's goes before a person's.
const maxNotes = 100

// Note is text for a model.
type Note struct {
	Text string `json:"text"`
	// Session is the session to tell. Empty means any of the agent's.
	Session    string `json:"session,omitempty"`
	ApprovalID string `json:"approval,omitempty"`
	DecisionID string `json:"decision,omitempty"`
	// From is when the note may first be delivered. Its lifetime starts then.
	From time.Time `json:"from"`
	// EchoID and EchoHost, if set, tie the note to the failed result that its deny caused.
	EchoID   string `json:"echo_id,omitempty"`
	EchoHost string `json:"echo_host,omitempty"`
}

// Box is an agent's notes as they were read. Its methods return changed copies, so a box can be shared.
type Box struct {
	Key     string `json:"-"`
	Version int64  `json:"-"`
	Notes   []Note `json:"notes"`
	changed bool
}

// Key returns the key of an agent's box.
func Key(agent *saysov1.Caller) string { return "notes/" + ident.Agent(agent) }

// Load reads an agent's box.
func Load(ctx context.Context, s store.Store, agent *saysov1.Caller) (Box, error) {
	b := Box{Key: Key(agent)}
	var err error
	b.Version, err = store.Load(ctx, s, b.Key, &b, nil)
	return b, err
}

// With returns the box with one more note, in place of any that says the same to the same session.
func (b Box) With(n Note) Box {
	b, _ = b.split(func(old Note) bool {
		return !old.echoes() && !n.echoes() && old.Text == n.Text && old.Session == n.Session && old.ApprovalID == n.ApprovalID
	})
	if len(b.Notes) >= maxNotes {
		at := max(0, slices.IndexFunc(b.Notes, func(old Note) bool { return old.ApprovalID == "" }))
		b.Notes = slices.Delete(b.Notes, at, at+1) // split has made the list this box's own.
	}
	b.Notes, b.changed = append(b.Notes, n), true
	return b
}

// Without returns the box less the notes about an approval.
func (b Box) Without(approvalID string) Box {
	b, _ = b.split(func(n Note) bool { return n.ApprovalID == approvalID })
	return b
}

// Chance is a moment at which a model can be told something.
type Chance struct {
	Session string
	Now     time.Time
	// Result holds the parts of the result that the model is about to see, if any, and Arguments its call's.
	Result    []string
	IsError   bool
	Arguments string
}

// Take returns the notes that suit a chance, and the box without them.
func (b Box) Take(c Chance) (Box, []Note) {
	if len(b.Notes) == 0 {
		return b, nil
	}
	hostTaken := false
	quotesID := func(n Note) bool { return n.EchoID != "" && c.mentions(n.EchoID) }
	return b.split(func(n Note) bool {
		switch {
		case c.Now.Before(n.From) || n.lapsed(c.Now):
			return false
		case !n.echoes():
			return n.Session == "" || n.Session == c.Session
		case quotesID(n):
			return true
		case hostTaken || !c.failedAt(n.EchoHost) || slices.ContainsFunc(b.Notes, quotesID):
			return false
		}
		hostTaken = true // One failure has one cause.
		return true
	})
}

// Write adds the box to w: as a put if it changed, and otherwise as a check that nobody else changed it.
func (b *Box) Write(w *store.Write, now time.Time) {
	if !b.changed {
		w.Checks = append(w.Checks, store.Check{Key: b.Key, Version: b.Version})
		return
	}
	put := store.Put{Key: b.Key, Version: b.Version, Expires: now.Add(Lifetime + time.Minute)}
	if *b, _ = b.split(func(n Note) bool { return n.lapsed(now) }); len(b.Notes) > 0 {
		put.Value = store.Encode(b, nil)
	}
	w.Puts = append(w.Puts, put)
}

// Changed reports whether the box differs from what was read.
func (b Box) Changed() bool { return b.changed }

// Committed returns the box as it stands after a write of this version.
func (b Box) Committed(version int64) Box {
	if b.changed {
		if b.Version, b.changed = version, false; len(b.Notes) == 0 {
			b.Version = 0
		}
	}
	return b
}

func (n Note) echoes() bool { return n.EchoID != "" || n.EchoHost != "" }

func (n Note) lapsed(now time.Time) bool { return now.After(n.From.Add(Lifetime)) }

func (b Box) split(take func(Note) bool) (Box, []Note) {
	var kept, taken []Note
	for _, n := range b.Notes {
		if take(n) {
			taken = append(taken, n)
		} else {
			kept = append(kept, n)
		}
	}
	b.Notes, b.changed = kept, b.changed || len(taken) > 0
	return b, taken
}
