package decision

import (
	"cmp"
	"context"
	"errors"
	"sort"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// readAhead is how many records are read from the store at once.
const readAhead = 256

// view is the record at one moment: the records after start, up to and including end, and the seals over them.
type view struct {
	start, end store.Cursor
	seals      []*seal
}

func (l *Log) view(ctx context.Context) (*view, error) {
	st, err := l.state(ctx)
	if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}
	seals, err := l.closedSeals(ctx, st)
	if err != nil {
		return nil, err
	}
	end, err := l.store.Tail(ctx, store.Decisions)
	return &view{start: st.Start.Cursor, end: end, seals: append(seals, st.Open)}, err
}

// walk is one pass over the records after start, up to and including end. It shrinks as it goes.
type walk struct {
	start, end store.Cursor
	backward   bool
	// strict makes it an error if retention overtakes the walk. Otherwise it goes on with what is left.
	strict bool
	// A run is skipped if it is among seals and wanted is false for it.
	seals  []*seal
	wanted func(*seal) bool
	// first, if set, is how many records to read at first.
	first int
}

func (v *view) walk(wanted func(*seal) bool) *walk {
	return &walk{start: v.start, end: v.end, seals: v.seals, wanted: wanted}
}

// errStop ends a walk early, before the record that was being visited.
var errStop = errors.New("stop")

// each visits the records. The facts are valid only during the visit. Afterwards, w is what has not been visited.
func (w *walk) each(ctx context.Context, s store.Store, visit func(store.Entry, *facts) error) error {
	var f facts
	for limit := min(cmp.Or(w.first, readAhead), readAhead); ; limit = readAhead {
		edge := w.skip()
		if w.done() {
			return nil
		}
		r := store.Range{Stream: store.Decisions, From: w.start, Limit: limit}
		if w.backward {
			r.From, r.Backward, r.Inclusive = w.end, true, true
		}
		entries, err := s.Read(ctx, r)
		if errors.Is(err, store.ErrTrimmed) && !w.strict {
			if w.start, err = s.Head(ctx, store.Decisions); err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			w.start = w.end
		}
		for _, entry := range entries {
			// Past the edge of a run, the next one may be skipped.
			if w.backward && entry.Cursor <= edge {
				w.end = edge
				break
			} else if !w.backward && entry.Cursor > edge {
				w.start = edge
				break
			}
			f.read(entry.Data)
			if err := visit(entry, &f); errors.Is(err, errStop) {
				return nil
			} else if err != nil {
				return err
			}
			w.pass(entry.Cursor)
		}
	}
}

func (w *walk) done() bool { return w.start >= w.end }

func (w *walk) pass(cursor store.Cursor) {
	if !w.backward {
		w.start = cursor
		return
	}
	stamp, _ := cursor.Stamp()
	w.end = store.CursorOf(stamp - 1)
}

// skip moves past the unwanted runs that come next, and returns the cursor at which the next unwanted one begins.
func (w *walk) skip() (edge store.Cursor) {
	if w.backward {
		i := sort.Search(len(w.seals), func(i int) bool { return w.seals[i].Start.Cursor >= w.end })
		for i--; i >= 0 && !w.done(); i-- {
			if s := w.seals[i]; w.wanted(s) {
				continue
			} else if s.End.Cursor < w.end {
				return max(s.End.Cursor, w.start)
			}
			w.end = w.seals[i].Start.Cursor
		}
		return w.start
	}
	i := sort.Search(len(w.seals), func(i int) bool { return w.seals[i].End.Cursor > w.start })
	for ; i < len(w.seals) && !w.done(); i++ {
		if s := w.seals[i]; w.wanted(s) {
			continue
		} else if s.Start.Cursor > w.start {
			return min(s.Start.Cursor, w.end)
		}
		w.start = w.seals[i].End.Cursor
	}
	return w.end
}
