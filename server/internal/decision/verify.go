package decision

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const maxProblems = 100

// Verify computes every seal again from the records, and reports where the two differ. It trusts nothing in memory.
func (l *Log) Verify(ctx context.Context, req *saysov1.VerifyRequest) (*saysov1.VerifyResponse, error) {
	anchor, err := parseAnchor(req.GetAnchor())
	if err != nil {
		return nil, err
	}
	st, err := l.state(ctx)
	if errors.Is(err, errDamaged) {
		return &saysov1.VerifyResponse{Problems: []string{err.Error()}}, nil
	} else if err != nil {
		return nil, failure(err)
	}
	a := &audit{Log: l, anchor: anchor, anchored: anchor.equal(st.Start), floor: st.Floor, next: st.Floor, at: st.Start}
	if err := a.run(ctx, st); err != nil {
		return nil, failure(err)
	}
	if st.Open.End.Hash != nil {
		a.report.Head = st.Open.End.String()
	}
	if a.problems > maxProblems {
		a.report.Problems = append(a.report.Problems, fmt.Sprintf("and %d more problems", a.problems-maxProblems))
	}
	return &a.report, nil
}

func parseAnchor(text string) (link, error) {
	if text = strings.ToLower(strings.TrimSpace(text)); text == "" {
		return link{}, nil
	}
	cursor, digits, _ := strings.Cut(text, "-")
	hash, err := hex.DecodeString(digits)
	if anchor := (link{store.Cursor(cursor), hash}); err == nil && len(hash) == sha256.Size && anchor.sound() {
		return anchor, nil
	}
	return link{}, fault.Invalid.Errorf("that is not an anchor: pass the head that an earlier check gave, unchanged")
}

// audit is one check of the record.
type audit struct {
	*Log
	report   saysov1.VerifyResponse
	problems int
	anchor   link
	anchored bool  // the chain has passed through the anchor
	floor    int64 // the floor when the check began
	next     int64 // the number of the seal that should come next
	at       link  // where it should start
}

func (a *audit) run(ctx context.Context, st *state) error {
	err := a.readSeals(ctx, "", func(s *seal) error {
		switch {
		case s == nil:
			a.problem("a seal after %s is damaged", when(a.at.Cursor))
		case s.Number >= st.Open.Number:
			// It was closed during the check, unless the state has been set back.
			now, err := a.state(ctx)
			if err == nil && s.Number >= now.Open.Number {
				a.problem("seal %d is ahead of the newest seal, which was removed or set back", s.Number)
			}
			return cmp.Or(err, errStop)
		case s.Number >= st.Floor:
			return a.check(ctx, s)
		}
		return nil
	})
	if err != nil && !errors.Is(err, errStop) {
		return err
	}
	if err := a.check(ctx, st.Open); err != nil {
		return err
	}
	v, err := a.view(ctx)
	if err != nil {
		return err
	}
	unsealed := newSeal(0, st.Open.End)
	if err := a.extend(ctx, unsealed, v.end); err != nil {
		return err
	}
	a.report.Unsealed = unsealed.Records
	switch {
	case a.anchor.Cursor == "" || a.anchored:
	case a.anchor.Cursor < v.start:
		a.problem("the anchor is of %s, before the oldest record that is kept: retention or somebody else has removed it", when(a.anchor.Cursor))
	default:
		a.problem("the chain does not pass through the anchor: records up to %s were changed or removed, or the anchor is of another store", when(a.anchor.Cursor))
	}
	return nil
}

// check compares one seal with the seal before it, and with its records.
func (a *audit) check(ctx context.Context, s *seal) error {
	if s.Number != a.next || !s.Start.equal(a.at) {
		err := a.unlessRetired(ctx, s.Number-1, "seal %d does not follow seal %d: seals between %s and %s were changed or removed",
			s.Number, a.next-1, when(a.at.Cursor), when(s.Start.Cursor))
		if err != nil {
			return err
		}
	}
	a.next, a.at = s.Number+1, s.End
	again := newSeal(s.Number, s.Start)
	if err := a.extend(ctx, again, s.End.Cursor); err != nil {
		return err
	}
	a.report.Sealed += again.Records
	var problem string
	switch {
	case again.Records < s.Records:
		problem = fmt.Sprintf("%d of its %d records were removed", s.Records-again.Records, s.Records)
	case again.Records > s.Records:
		problem = fmt.Sprintf("it sealed %d records, and now there are %d", s.Records, again.Records)
	case !again.End.equal(s.End):
		problem = fmt.Sprintf("some of its %d records were changed or reordered", s.Records)
	case !sameSummary(again, s):
		problem = "its summary was changed, so filters and counts may be wrong"
	default:
		return nil
	}
	return a.unlessRetired(ctx, s.Number, "seal %d, from %s to %s (cursors %s to %s): %s",
		s.Number, when(s.Opened), when(s.End.Cursor), s.Opened, s.End.Cursor, problem)
}

// extend adds the records up to end to a seal, and looks out for the anchor.
func (a *audit) extend(ctx context.Context, s *seal, end store.Cursor) error {
	w := &walk{start: s.End.Cursor, end: end}
	return w.each(ctx, a.store, func(entry store.Entry, f *facts) error {
		s.add(entry, f)
		a.anchored = a.anchored || s.End.equal(a.anchor)
		return nil
	})
}

func sameSummary(a, b *seal) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && slices.Equal(first, second)
}

// unlessRetired reports a problem with a run, unless retention has removed that run during the check.
func (a *audit) unlessRetired(ctx context.Context, number int64, format string, args ...any) error {
	st, err := a.state(ctx)
	if err == nil && (st.Floor == a.floor || number >= st.Floor) {
		a.problem(format, args...)
	}
	return err
}

func (a *audit) problem(format string, args ...any) {
	if a.problems++; a.problems <= maxProblems {
		a.report.Problems = append(a.report.Problems, fmt.Sprintf(format, args...))
	}
}

func when(cursor store.Cursor) string {
	if cursor <= store.CursorOf(0) {
		return "the start"
	}
	return cursor.Time().UTC().Format(time.RFC3339)
}
