package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/batch"
)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	return s.queue.Write(ctx, w)
}

// changes is what a transaction will change in the mirror once it has been committed.
type changes struct {
	versions map[string]int64 // 0 for deleted
	tails    map[*stream]int64
	receipts map[store.Digest]store.Outcome
	encoded  []byte // the receipts, as they are stored
	stamped  bool   // a stamp was used that no row may be left to show
}

func (s *Store) commit(jobs []*batch.Job) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	c := &s.changes
	c.reset()
	now := time.Now()
	s.stamp = max(s.stamp, now.UnixMicro())
	s.writer.exec("BEGIN IMMEDIATE")
	bytes := 0
	for _, job := range jobs {
		job.Receipt, job.Err = s.apply(job.Write)
		bytes += job.Size()
	}
	defer s.journal.wrote(bytes)
	if c.stamped {
		s.writer.exec(setMeta, "stamp", s.stamp)
	}
	if len(c.encoded) > 0 {
		s.writer.exec("INSERT INTO receipts VALUES (?, ?)", s.stamp, c.encoded)
	}
	if s.forgotten < s.receipts.olderSince {
		s.writer.exec("DELETE FROM receipts WHERE stamp < ?", s.receipts.olderSince)
		s.forgotten = s.receipts.olderSince
	}

	// Readers find items in the file, so they must not consult the mirror between the commit and its update.
	// They find entries only up to the mirror's tail, so a batch of appends need not hold them up.
	var err error
	if len(c.versions) > 0 {
		s.mu.Lock()
		err = s.writer.finish()
	} else {
		err = s.writer.finish()
		s.mu.Lock()
	}
	defer s.mu.Unlock()
	if s.committed = now; err != nil {
		s.failure = fmt.Errorf("writing to the embedded store: %w", err)
		return s.failure
	}
	s.publish()
	return nil
}

func (c *changes) reset() {
	if c.versions == nil {
		c.versions, c.tails, c.receipts = map[string]int64{}, map[*stream]int64{}, map[store.Digest]store.Outcome{}
	}
	clear(c.versions)
	clear(c.tails)
	clear(c.receipts)
	c.encoded, c.stamped = c.encoded[:0], false
}

// publish brings the mirror up to the committed transaction.
func (s *Store) publish() {
	c := &s.changes
	s.failure = nil
	for key, version := range c.versions {
		if version == 0 {
			delete(s.versions, key)
		} else {
			s.versions[key] = version
		}
	}
	if len(c.encoded) > 0 {
		s.receipts.add(s.stamp, c.encoded)
	}
	for st, tail := range c.tails {
		st.tail = tail
		if st.grown != nil {
			close(st.grown)
			st.grown = nil
		}
	}
}

// apply adds one write to the open transaction.
func (s *Store) apply(w store.Write) (store.Receipt, error) {
	c := &s.changes
	var id store.Digest
	if w.ID != "" {
		id = store.DigestOf(w.ID)
		if earlier, ok := c.receipts[id]; ok {
			return earlier.Receipt(true), nil
		}
		if earlier, ok := s.receipts.find(id); ok {
			return earlier.Receipt(true), nil
		}
	}
	if !s.holds(w) {
		return store.Receipt{}, store.ErrConflict
	}
	s.stamp++
	done := store.Outcome(-s.stamp)
	c.stamped = c.stamped || len(w.Puts) > 0 || len(w.Appends) == 0
	for _, put := range w.Puts {
		s.put(put)
	}
	for i, entry := range w.Appends {
		if i > 0 {
			s.stamp++
		} else {
			done = store.Outcome(s.stamp)
		}
		st, stamp := s.streams[entry.Stream], s.stamp
		if entry.At != "" {
			stamp, _ = entry.At.Stamp() // The queue has validated it.
			s.stamp = max(s.stamp, stamp)
		}
		s.writer.exec(st.insert, stamp, entry.Data)
		c.tails[st] = stamp
	}
	if w.ID != "" {
		c.receipts[id] = done
		c.encoded = appendReceipt(c.encoded, id, done)
	}
	return done.Receipt(false), nil
}

// holds reports whether the conditions of w are met.
func (s *Store) holds(w store.Write) bool {
	for _, check := range w.Checks {
		if s.version(check.Key) != check.Version {
			return false
		}
	}
	for _, put := range w.Puts {
		if put.Version != store.Any && s.version(put.Key) != put.Version {
			return false
		}
	}
	return true
}

// version returns an item's version as the open transaction sees it.
func (s *Store) version(key string) int64 {
	if version, changed := s.changes.versions[key]; changed {
		return version
	}
	return s.versions[key]
}

func (s *Store) put(put store.Put) {
	if s.version(put.Key) != 0 {
		s.writer.exec("DELETE FROM listings WHERE key = ?", put.Key)
	}
	if put.Value == nil {
		s.writer.exec("DELETE FROM items WHERE key = ?", put.Key)
		s.changes.versions[put.Key] = 0
		return
	}
	s.writer.exec("INSERT OR REPLACE INTO items VALUES (?, ?, ?, ?, ?)", put.Key, s.stamp, micros(put.Due), micros(put.Expires), put.Value)
	for _, index := range put.Indexes {
		s.writer.exec("INSERT OR IGNORE INTO listings VALUES (?, ?)", index, put.Key)
	}
	s.changes.versions[put.Key] = s.stamp
}

// micros returns the column for a time: NULL if it is not set.
func micros(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
}

// Trim implements [store.Store].
func (s *Store) Trim(ctx context.Context, name store.Stream, through store.Cursor) error {
	st, limit, err := s.place(name, through)
	if err != nil {
		return err
	}
	// In steps, so that writes are never held up for long.
	step := fmt.Sprintf("SELECT coalesce(max(stamp), 0) FROM (SELECT stamp FROM %s WHERE stamp <= ? ORDER BY stamp LIMIT 1024)", name)
	for {
		var last int64
		err := s.query(ctx, step, []any{limit}, func(rows *sql.Rows) error { return rows.Scan(&last) })
		if err != nil || last == 0 {
			return err
		}
		if err := s.trim(name, st, last); err != nil {
			return fmt.Errorf("trimming %s: %w", name, err)
		}
	}
}

func (s *Store) trim(name store.Stream, st *stream, last int64) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	// The head moves first, so a reader that looks at it after reading cannot overlook a gap.
	s.mu.Lock()
	st.head = max(st.head, last)
	s.mu.Unlock()
	s.writer.exec("BEGIN IMMEDIATE")
	s.writer.exec(fmt.Sprintf("DELETE FROM %s WHERE stamp <= ?", name), last)
	s.writer.exec(setMeta, headName(name), st.head)
	return s.writer.finish()
}
