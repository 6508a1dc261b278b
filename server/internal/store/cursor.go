package store

import (
	"encoding/binary"
	"encoding/hex"
	"time"
)

// Cursor is a place in a stream: just after one entry. The empty cursor lies before the oldest entry that is kept.
// Cursors compare as strings, in the order of their entries. Clients treat them as opaque.
//
// A cursor spells a stamp. Stamps, which are also the versions of items, are the store's time in microseconds, raised
// where needed so that each is greater than the last. So a store that loses its newest writes does not use theirs again.
type Cursor string

// CursorOf returns the cursor that spells a stamp.
func CursorOf(stamp int64) Cursor {
	var raw [8]byte
	var text [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(stamp))
	hex.Encode(text[:], raw[:])
	return Cursor(text[:])
}

// CursorAt returns a cursor after the entries that were written until t.
func CursorAt(t time.Time) Cursor { return CursorOf(max(t.UnixMicro(), 0)) }

// Stamp returns the stamp that c spells, which is 0 for the empty cursor, or ErrCursor.
func (c Cursor) Stamp() (int64, error) {
	if c == "" {
		return 0, nil
	}
	// Stamps stay below 2^53, so that Redis's Lua holds them exactly.
	if len(c) != 16 || c >= "0020" {
		return 0, ErrCursor
	}
	var stamp int64
	for _, digit := range []byte(c) {
		switch {
		case '0' <= digit && digit <= '9':
			stamp = stamp<<4 | int64(digit-'0')
		case 'a' <= digit && digit <= 'f':
			stamp = stamp<<4 | int64(digit-'a'+10)
		default:
			return 0, ErrCursor
		}
	}
	return stamp, nil
}

// Time returns about when the cursor's entry was written.
func (c Cursor) Time() time.Time {
	stamp, _ := c.Stamp()
	return time.UnixMicro(stamp)
}

// Misses reports whether reading r would skip entries, in a stream that has been trimmed up to head.
func (r Range) Misses(head Cursor) bool {
	if r.Backward || r.From == "" || head == CursorOf(0) {
		return false
	}
	return r.From < head || r.Inclusive && r.From == head
}
