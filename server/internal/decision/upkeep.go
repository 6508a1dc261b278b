package decision

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	// A run is closed at these sizes, or at an eighth of what retention keeps if that is less.
	runRecords = 1024
	runBytes   = 2 << 20
	runAge     = time.Hour

	pace     = time.Second // between passes, while records arrive
	idlePace = time.Minute // between passes, while none does
	lease    = 3 * time.Second

	// The stream of approvals serves only watchers that are catching up. The approvals themselves are items.
	approvalBytes = 16 << 20
	approvalAge   = time.Hour
)

// Run seals new records and applies retention until ctx ends, and then seals once more. Every replica runs it:
// one does the work, and another takes over when that one stops.
func (l *Log) Run(ctx context.Context) {
	u := upkeep{Log: l}
	failing := false
	for ctx.Err() == nil {
		sealed, err := u.pass(ctx, false)
		if err != nil && !failing && ctx.Err() == nil {
			l.logger.Warn("cannot seal or trim the record; trying again", "error", err)
		}
		if failing = err != nil; !failing {
			idle, cancel := context.WithTimeout(ctx, min(idlePace, l.maxAge/8))
			_ = l.store.Wait(idle, store.Decisions, sealed) // A failure shows again in the next pass.
			cancel()
		}
		select {
		case <-ctx.Done():
		case <-time.After(pace):
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), pace)
	defer cancel()
	if _, err := u.pass(last, true); err != nil {
		l.logger.Warn("the newest records stay unsealed until a server runs again", "error", err)
	}
}

// upkeep is what one sealer remembers between passes.
type upkeep struct {
	*Log
	trimmed   store.Cursor // how far it has trimmed the records
	approvals []mark       // the part of the approvals' stream that it has measured
	aged      time.Time    // when it last trimmed that stream by age
}

// mark is the size of a stretch of a stream, and where it ends.
type mark struct {
	end   store.Cursor
	bytes int64
}

// pass does what is to be done, unless another sealer is at it and insist is false. It returns the end of the last seal.
func (u *upkeep) pass(ctx context.Context, insist bool) (store.Cursor, error) {
	st, err := u.state(ctx)
	if err != nil {
		return "", err
	}
	sealed := st.Open.End.Cursor
	if !insist && st.Sealer != u.name && u.store.Now().Sub(st.Written).Abs() < lease {
		return sealed, nil
	}
	if err = u.seal(ctx, st); err == nil {
		err = u.retain(ctx, st)
	}
	if errors.Is(err, store.ErrConflict) {
		return sealed, nil
	}
	return st.Open.End.Cursor, errors.Join(err, u.trimApprovals(ctx))
}

// seal extends the open run to the end of the stream, and closes it whenever it is large or old.
func (u *upkeep) seal(ctx context.Context, st *state) error {
	tail, err := u.store.Tail(ctx, store.Decisions)
	if err != nil {
		return err
	}
	old := func(at time.Time) bool {
		return st.Open.Records > 0 && at.Sub(st.Open.Opened.Time()) >= min(runAge, u.maxAge/8)
	}
	unsaved := false
	closeRun := func() error {
		closed := st.Open
		st.Open, unsaved = newSeal(closed.Number+1, closed.End), false
		return u.save(ctx, st, closed)
	}
	w := &walk{start: st.Open.End.Cursor, end: tail}
	err = w.each(ctx, u.store, func(entry store.Entry, f *facts) error {
		if st.Open.Records >= runRecords || st.Open.Bytes >= max(min(runBytes, u.maxBytes/8), 1) || old(entry.Cursor.Time()) {
			if err := closeRun(); err != nil {
				return err
			}
		}
		st.Open.add(entry, f)
		if st.Open.Records%32 == 0 {
			runtime.Gosched() // A second's records take long enough to hold up the calls behind them.
		}
		unsaved = true
		return nil
	})
	switch {
	case err != nil:
		return err
	case old(u.store.Now()):
		return closeRun()
	case unsaved:
		return u.save(ctx, st, nil)
	}
	return nil
}

// save writes the state, with the seal that was just closed if there is one, unless another sealer was first.
func (u *upkeep) save(ctx context.Context, st *state, closed *seal) error {
	st.Sealer, st.Written = u.name, u.store.Now().UTC()
	value, err := json.Marshal(st)
	if err != nil {
		return err
	}
	w := store.Write{Upkeep: true, Puts: []store.Put{{Key: StateKey, Version: st.version, Value: value}}}
	if closed != nil {
		data, err := json.Marshal(closed)
		if err != nil {
			return err
		}
		w.Appends = []store.Append{{Stream: store.Seals, Data: data}}
	}
	receipt, err := u.store.Write(ctx, w)
	st.version = receipt.Version
	return err
}

// retain removes the oldest runs that are too old or do not fit. It raises the floor before it trims,
// so whatever is missing above the floor was not removed by retention.
func (u *upkeep) retain(ctx context.Context, st *state) error {
	seals, err := u.closedSeals(ctx, st)
	if err != nil {
		return err
	}
	bytes := st.Open.Bytes
	for _, s := range seals {
		bytes += s.Bytes
	}
	var dropped *seal
	for _, s := range seals {
		if bytes <= u.maxBytes && u.store.Now().Sub(s.End.Cursor.Time()) <= u.maxAge {
			break
		}
		dropped, bytes = s, bytes-s.Bytes
	}
	if dropped != nil {
		st.Floor, st.Start = dropped.Number+1, dropped.End
		if err := u.save(ctx, st, nil); err != nil {
			return err
		}
		if err := u.store.Trim(ctx, store.Seals, dropped.at); err != nil {
			return err
		}
	}
	if u.trimmed != st.Start.Cursor {
		if err := u.store.Trim(ctx, store.Decisions, st.Start.Cursor); err != nil {
			return err
		}
		u.trimmed = st.Start.Cursor
	}
	return nil
}

func (u *upkeep) trimApprovals(ctx context.Context) error {
	if now := u.store.Now(); now.Sub(u.aged) >= min(idlePace, u.maxAge/8) {
		through := store.CursorAt(now.Add(-min(approvalAge, u.maxAge)))
		if err := u.store.Trim(ctx, store.Approvals, through); err != nil {
			return err
		}
		u.aged = now
		u.approvals = slices.DeleteFunc(u.approvals, func(m mark) bool { return m.end <= through })
	}
	if err := u.measureApprovals(ctx); err != nil {
		return err
	}
	// The newest stretch always stays, so that watchers who are up to date lose nothing.
	var bytes int64
	for i := len(u.approvals) - 2; i >= 0; i-- {
		if bytes += u.approvals[i+1].bytes; bytes+u.approvals[i].bytes > approvalBytes {
			through := u.approvals[i].end
			u.approvals = slices.Delete(u.approvals, 0, i+1)
			return u.store.Trim(ctx, store.Approvals, through)
		}
	}
	return nil
}

// measureApprovals adds marks for the entries that are new in the approvals' stream.
func (u *upkeep) measureApprovals(ctx context.Context) error {
	tail, err := u.store.Tail(ctx, store.Approvals)
	if err != nil {
		return err
	}
	for {
		r := store.Range{Stream: store.Approvals, Limit: readAhead}
		if len(u.approvals) > 0 {
			r.From = u.approvals[len(u.approvals)-1].end
		}
		if r.From >= tail {
			return nil
		}
		entries, err := u.store.Read(ctx, r)
		if errors.Is(err, store.ErrTrimmed) {
			u.approvals = nil // Another replica has been trimming.
			continue
		}
		if err != nil || len(entries) == 0 {
			return err
		}
		m := mark{end: entries[len(entries)-1].Cursor}
		for _, entry := range entries {
			m.bytes += int64(len(entry.Data))
		}
		u.approvals = append(u.approvals, m)
	}
}
