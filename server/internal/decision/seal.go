package decision

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sort"
	"strconv"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// sealVersion is the version of seals and of the state. It also covers how a seal is computed.
const sealVersion = 1

// StateKey names the item that holds the open seal. Each closed seal is appended in the same write as a version of it.
const StateKey = "log/state"

// link is a place in the hash chain: the hash of all records up to a cursor.
type link struct {
	Cursor store.Cursor `json:"cursor"`
	Hash   []byte       `json:"hash"`
}

func (l link) String() string { return fmt.Sprintf("%s-%x", l.Cursor, l.Hash) }

func (l link) equal(other link) bool {
	return l.Cursor == other.Cursor && slices.Equal(l.Hash, other.Hash)
}

// seal covers the run of records after Start, up to and including End. It follows from those records alone.
type seal struct {
	Version int   `json:"version"`
	Number  int64 `json:"number"`
	Start   link  `json:"start"`
	End     link  `json:"end"`
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
	// Opened is the cursor of the first record.
	Opened store.Cursor `json:"opened,omitempty"`
	// Earliest and Latest bound the times of the records and of their ids, in Unix microseconds.
	Earliest int64    `json:"earliest"`
	Latest   int64    `json:"latest"`
	Terms    []uint32 `json:"terms,omitempty"` // sorted
	Tally    tally    `json:"tally"`

	at     store.Cursor // its place in the Seals stream
	hasher hash.Hash
}

func newSeal(number int64, start link) *seal {
	return &seal{Version: sealVersion, Number: number, Start: start, End: start}
}

// add extends the run by one record.
func (s *seal) add(entry store.Entry, f *facts) {
	if s.hasher == nil {
		s.hasher = sha256.New()
	}
	s.hasher.Reset()
	s.hasher.Write(s.End.Hash)
	s.hasher.Write([]byte(entry.Cursor))
	s.hasher.Write(entry.Data)
	s.End = link{entry.Cursor, s.hasher.Sum(nil)}
	if s.Records == 0 {
		s.Opened, s.Earliest, s.Latest = entry.Cursor, f.time, f.time
	}
	s.Records++
	s.Bytes += int64(len(entry.Data))
	s.Earliest, s.Latest = min(s.Earliest, f.time), max(s.Latest, f.time)
	if minted, ok := idTime(f.id); ok && f.isDecision {
		s.Earliest, s.Latest = min(s.Earliest, minted), max(s.Latest, minted)
	}
	f.terms(func(term uint32) {
		if i, found := slices.BinarySearch(s.Terms, term); !found {
			s.Terms = slices.Insert(s.Terms, i, term)
		}
	})
	s.Tally.add(f)
}

func (s *seal) has(term uint32) bool {
	_, found := slices.BinarySearch(s.Terms, term)
	return found
}

// idTime returns the time, in Unix microseconds, that a decision's id begins with.
func idTime(id []byte) (int64, bool) {
	if len(id) < 12 {
		return 0, false
	}
	milliseconds, err := strconv.ParseUint(string(id[:12]), 16, 48)
	return int64(milliseconds) * 1000, err == nil
}

// state is the one item that sealers contend for. The newest run stays open in it until it is large or old, so that
// records are sealed within seconds and yet a quiet server does not make a seal for every few.
type state struct {
	Open *seal `json:"open"`
	// Floor is the number of the oldest seal that retention keeps, and Start is where that seal starts.
	Floor int64 `json:"floor"`
	Start link  `json:"start"`
	// Sealer last wrote the state, at Written. Other replicas leave the work to it while it keeps up.
	Sealer  string    `json:"sealer"`
	Written time.Time `json:"written"`

	version int64 // the item's
}

var errDamaged = errors.New("the newest seal is damaged, so records are neither sealed nor trimmed; see docs/store.md")

// state reads the state. If it is damaged, the error is errDamaged and the state that of an empty record.
func (l *Log) state(ctx context.Context) (*state, error) {
	items, err := l.store.Get(ctx, StateKey)
	if err != nil {
		return nil, err
	}
	origin := link{Cursor: store.CursorOf(0)}
	empty := &state{Open: newSeal(0, origin), Start: origin}
	if items[0].Version == 0 {
		return empty, nil
	}
	st := &state{version: items[0].Version}
	if json.Unmarshal(items[0].Value, st) != nil || st.Open == nil || !st.Open.sound() || !st.Start.sound() {
		return empty, errDamaged
	}
	if st.Open.Version > sealVersion {
		return nil, fmt.Errorf("the seals have version %d, and this sayso reads up to %d: upgrade sayso", st.Open.Version, sealVersion)
	}
	return st, nil
}

func (l link) sound() bool {
	_, err := l.Cursor.Stamp()
	return err == nil && l.Cursor != ""
}

func (s *seal) sound() bool {
	return s.Start.sound() && s.End.sound() && s.Start.Cursor <= s.End.Cursor
}

// readSeals calls visit with each seal after the cursor, or with nil for one that is damaged.
func (l *Log) readSeals(ctx context.Context, after store.Cursor, visit func(*seal) error) error {
	for {
		entries, err := l.store.Read(ctx, store.Range{Stream: store.Seals, From: after, Limit: 256})
		if errors.Is(err, store.ErrTrimmed) {
			after = ""
			continue
		}
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, entry := range entries {
			s := &seal{at: entry.Cursor}
			if json.Unmarshal(entry.Data, s) != nil || !s.sound() {
				s = nil
			}
			if err := visit(s); err != nil {
				return err
			}
			after = entry.Cursor
		}
	}
}

// closedSeals returns the closed seals that st keeps, in order. It reads only those that it has not seen.
func (l *Log) closedSeals(ctx context.Context, st *state) ([]*seal, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept, whole := st.keeps(l.closed)
	if !whole && len(l.closed) > 0 {
		if err := l.loadSeals(ctx, kept); err != nil {
			return nil, err
		}
		kept, whole = st.keeps(l.closed)
	}
	// Either nothing is known yet, or the store has lost seals that were.
	if !whole {
		if err := l.loadSeals(ctx, nil); err != nil {
			return nil, err
		}
		kept, _ = st.keeps(l.closed)
	}
	return kept, nil
}

// keeps returns the seals between the floor and the open run, and whether they reach that run.
func (st *state) keeps(seals []*seal) (kept []*seal, whole bool) {
	first := sort.Search(len(seals), func(i int) bool { return seals[i].End.Cursor > st.Start.Cursor })
	last := sort.Search(len(seals), func(i int) bool { return seals[i].End.Cursor > st.Open.Start.Cursor })
	if first >= last {
		return nil, st.Start.equal(st.Open.Start)
	}
	return slices.Clip(seals[first:last]), seals[last-1].End.equal(st.Open.Start)
}

// loadSeals remembers the known seals and those that follow them.
func (l *Log) loadSeals(ctx context.Context, known []*seal) error {
	var after store.Cursor
	if len(known) > 0 {
		after = known[len(known)-1].at
	}
	err := l.readSeals(ctx, after, func(s *seal) error {
		if s != nil && (len(known) == 0 || s.Start.Cursor >= known[len(known)-1].End.Cursor) {
			known = append(known, s)
		}
		return nil
	})
	if err == nil {
		l.closed = known
	}
	return err
}
