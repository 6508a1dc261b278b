// Package backup copies a store to a file, and a file into an empty store of either kind. Cursors are kept,
// so the record still verifies against its seals and anchors, and watchers resume where they were.
//
// The file is gzipped JSON lines: a header, the items and entries, and a last line that counts them.
package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	version = 1
	maxLine = 64 << 20
)

// streams are those that a backup holds. The approvals' stream serves only running watchers.
var streams = []store.Stream{store.Decisions, store.Seals}

// Counts says what a backup holds.
type Counts struct {
	// Items are tokens, grants, approvals, sessions and the like.
	Items int64 `json:"items"`
	// Records are decisions and later facts.
	Records int64 `json:"records"`
	Seals   int64 `json:"seals"`
}

type header struct {
	Version int       `json:"sayso_backup"`
	Format  int64     `json:"store_format"`
	ID      string    `json:"id"`
	Made    time.Time `json:"made"`
}

// line has exactly one of its fields.
type line struct {
	Item  *item   `json:"item,omitempty"`
	Head  *entry  `json:"head,omitempty"` // where a trimmed stream starts; it has no data
	Entry *entry  `json:"entry,omitempty"`
	End   *Counts `json:"end,omitempty"`
}

// item holds its key and indexes as bytes, like its value, since JSON text cannot carry all of them.
type item struct {
	Key     []byte    `json:"key"`
	Value   []byte    `json:"value"`
	Indexes [][]byte  `json:"indexes,omitempty"`
	Due     time.Time `json:"due,omitzero"`
	Expires time.Time `json:"expires,omitzero"`
}

type entry struct {
	Stream store.Stream `json:"stream"`
	Cursor store.Cursor `json:"cursor"`
	Data   []byte       `json:"data,omitempty"`
}

func (c *Counts) add(l line) {
	switch {
	case l.Item != nil:
		c.Items++
	case l.Entry != nil && l.Entry.Stream == store.Decisions:
		c.Records++
	case l.Entry != nil:
		c.Seals++
	}
}

var errNotABackup = errors.New("this is not a backup that `sayso store export` made")

// read checks a whole file, gzipped or not, and calls visit with each item, head and entry.
func read(file io.Reader, visit func(line) error) (header, Counts, error) {
	lines, err := scanner(file)
	if err != nil {
		return header{}, Counts{}, err
	}
	var h header
	if !lines.Scan() || json.Unmarshal(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")), &h) != nil || h.Version < 1 || h.ID == "" {
		return h, Counts{}, errors.Join(errNotABackup, lines.Err())
	}
	if h.Version > version {
		return h, Counts{}, fmt.Errorf("the backup has version %d, and this sayso reads up to version %d: upgrade sayso", h.Version, version)
	}
	if err := store.CheckFormat(h.Format); err != nil {
		return h, Counts{}, err
	}
	c := checker{last: map[store.Stream]store.Cursor{}}
	for number := 2; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		l, err := c.parse(lines.Bytes())
		if err != nil {
			return h, c.counts, fmt.Errorf("the backup is damaged at line %d: %w", number, cmp.Or(lines.Err(), err))
		}
		if l.End == nil {
			if err := visit(l); err != nil {
				return h, c.counts, err
			}
		}
	}
	if lines.Err() != nil {
		return h, c.counts, fmt.Errorf("the backup is damaged: %w", lines.Err())
	}
	if !c.ended {
		return h, c.counts, errors.New("the backup is cut short: export it again")
	}
	return h, c.counts, nil
}

func scanner(file io.Reader) (*bufio.Scanner, error) {
	buffered := bufio.NewReader(file)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, errNotABackup
		}
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	return lines, nil
}

// checker holds each line to those before it.
type checker struct {
	counts Counts
	last   map[store.Stream]store.Cursor
	ended  bool
}

func (c *checker) parse(text []byte) (l line, err error) {
	if err := json.Unmarshal(text, &l); err != nil {
		return l, err
	}
	switch e := cmp.Or(l.Entry, l.Head); {
	case c.ended:
		return l, errors.New("it goes on after its end")
	case l.End != nil:
		if c.ended = true; *l.End != c.counts {
			return l, fmt.Errorf("it should hold %+v, and holds %+v", *l.End, c.counts)
		}
	case l.Item != nil:
		if l.Item.Value == nil {
			return l, errors.New("an item has no value")
		}
	case e == nil || !slices.Contains(streams, e.Stream):
		return l, errors.New("it is neither an item nor an entry")
	default:
		if stamp, err := e.Cursor.Stamp(); err != nil || stamp == 0 || e.Cursor <= c.last[e.Stream] {
			return l, errors.New("a cursor is malformed or out of order")
		}
		c.last[e.Stream] = e.Cursor
	}
	c.counts.add(l)
	return l, nil
}
