// Package store is the contract between sayso's logic and its two back ends, Redis and SQLite.
//
// A store holds versioned items, which change, and streams of entries, which do not. One atomic write changes both.
// The logic above it is optimistic: read, decide, write on the condition that nothing read has changed, and start again
// on [ErrConflict]. The suite in storetest holds both back ends to what is promised here.
package store

import (
	"context"
	"errors"
	"time"
)

// Format is the version of the stored layout. A back end refuses to open a newer one.
const Format = 1

// A write's id is remembered for at least ReceiptLifetime, or until ReceiptCount more ids have been written
// if that is sooner.
const (
	ReceiptLifetime = 15 * time.Minute
	ReceiptCount    = 100_000
)

// ReadBytes is the size at which [Store.Read] stops adding entries.
const ReadBytes = 1 << 20

// Patience is how long the logic waits for one read or write before it takes the store to be away.
const Patience = 5 * time.Second

// Any is the version of a [Put] that has no condition.
const Any int64 = -1

// The errors that callers act on. Any other error means that the store is away or full, and that a write
// may or may not have happened.
var (
	ErrConflict = errors.New("an item changed since it was read")
	ErrTrimmed  = errors.New("retention has removed the records after this cursor")
	ErrCursor   = errors.New("not a cursor of this store")
	ErrClosed   = errors.New("the store is closed")
)

// Stream names an ordered log.
type Stream string

// The streams.
const (
	Decisions Stream = "decisions" // saysov1.Record
	Approvals Stream = "approvals" // each change of an approval
	Seals     Stream = "seals"     // the hash chain over Decisions, and its index
)

// Streams lists every stream.
func Streams() []Stream { return []Stream{Decisions, Approvals, Seals} }

// Store is safe for concurrent use, by any number of processes for Redis and by one for SQLite.
type Store interface {
	// Write applies all of w or none of it. It returns ErrConflict if a check or a put's condition fails.
	// If w.ID was written before, it changes nothing and returns that write's receipt, whatever the conditions say.
	// The caller must not change the bytes of w afterwards.
	Write(ctx context.Context, w Write) (Receipt, error)
	// Written returns the receipt of the write with this id, with Repeated set, or a zero receipt if there was none.
	Written(ctx context.Context, id string) (Receipt, error)
	// Get returns one item for each key, in order. An absent one has version 0.
	Get(ctx context.Context, keys ...string) ([]Item, error)
	// Scan returns up to limit items of an index whose keys sort after the given key, in key order.
	Scan(ctx context.Context, index, after string, limit int) ([]Item, error)
	// Due returns up to limit items whose due time has come, earliest first. They stay due until they are put again.
	Due(ctx context.Context, limit int) ([]Item, error)
	// Read returns entries of a stream. It returns ErrTrimmed if, reading forwards from a cursor, entries may be missing.
	Read(ctx context.Context, r Range) ([]Entry, error)
	// Head returns the cursor before the oldest entry that a stream keeps. It is never empty.
	Head(ctx context.Context, s Stream) (Cursor, error)
	// Tail returns the cursor after the newest entry of a stream, even if that entry has been trimmed. It is never empty.
	Tail(ctx context.Context, s Stream) (Cursor, error)
	// Wait blocks until the stream may have an entry after the cursor, or ctx ends. It may return early.
	// It can hold a connection, so a process has one waiter a stream, which fans out.
	Wait(ctx context.Context, s Stream, after Cursor) error
	// Trim removes a stream's entries up to and including the one before the cursor.
	Trim(ctx context.Context, s Stream, through Cursor) error
	// Dump calls visit with a put that would restore each item, in no order. An item may come twice.
	Dump(ctx context.Context, visit func(Put) error) error
	// Now returns the store's time, which all replicas share. It makes no round trip.
	Now() time.Time
	// Ping reports whether the store can be written to.
	Ping(ctx context.Context) error
	// Close ends the store's goroutines and connections.
	Close() error
}

// Write is one atomic change.
type Write struct {
	// ID, if set, makes the write idempotent for [ReceiptLifetime].
	// Without one, a back end that has to send a write again still applies it only once.
	ID      string
	Checks  []Check
	Puts    []Put
	Appends []Append
	// Upkeep marks a small write that retention depends on. A full store lets it through if it can.
	Upkeep bool
}

// Check requires an item to be at a version, without changing it. Version 0 requires it to be absent.
type Check struct {
	Key     string
	Version int64
}

// Put replaces or deletes an item.
type Put struct {
	Key string
	// Version is the version that the item must have now: 0 for absent, or [Any].
	Version int64
	// Value is the new value. Nil deletes the item.
	Value []byte
	// Indexes are the indexes that list the item from now on.
	Indexes []string
	// Due, if set, is when [Store.Due] starts to return the item.
	Due time.Time
	// Expires, if set, is when the store deletes the item by itself. That may happen a minute late.
	Expires time.Time
}

// Append adds an entry to a stream.
type Append struct {
	Stream Stream
	Data   []byte
	// At is set only to restore a backup: it is the entry's old cursor, which must lie after the stream's tail.
	At Cursor
}

// Receipt describes a write that happened.
type Receipt struct {
	// Repeated says that the write had happened before, and that nothing changed now.
	Repeated bool
	// Version is the new version of every item that the write put. Versions are never reused, even after a delete.
	Version int64
	// Cursor is the cursor of the write's first append, if it had one.
	Cursor Cursor
}

// Item is a stored value.
type Item struct {
	Key     string
	Version int64
	Value   []byte
}

// Range is a part of a stream.
type Range struct {
	Stream Stream
	// From is where to start. Empty means the oldest entry, or the newest if Backward is set.
	From Cursor
	// Inclusive also returns the entry that From belongs to.
	Inclusive bool
	Backward  bool
	// Limit is the most entries to return. Fewer may come back when entries are large, but always one if there is one.
	Limit int
}

// Entry is one record of a stream.
type Entry struct {
	Cursor Cursor
	Data   []byte
}
