package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// errEnough ends a query early.
var errEnough = errors.New("enough rows")

// query runs a prepared statement on a reading connection, and calls visit for each row.
func (s *Store) query(ctx context.Context, text string, args []any, visit func(*sql.Rows) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// Queries are short. Watching a context would cost each of them two goroutines.
	ctx = context.WithoutCancel(ctx)
	statement, ok := s.queries.Load(text)
	if !ok {
		prepared, err := s.readers.PrepareContext(ctx, text)
		if err != nil {
			return err
		}
		if statement, ok = s.queries.LoadOrStore(text, prepared); ok {
			_ = prepared.Close()
		}
	}
	rows, err := statement.(*sql.Stmt).QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *Store) items(ctx context.Context, text string, args ...any) ([]store.Item, error) {
	var items []store.Item
	err := s.query(ctx, text, args, func(rows *sql.Rows) error {
		var item store.Item
		err := rows.Scan(&item.Key, &item.Version, &item.Value)
		if item.Value == nil {
			item.Value = []byte{}
		}
		items = append(items, item)
		return err
	})
	return items, err
}

// Written implements [store.Store].
func (s *Store) Written(_ context.Context, id string) (store.Receipt, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if found, ok := s.receipts.find(store.DigestOf(id)); ok {
		return found.Receipt(true), nil
	}
	return store.Receipt{}, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys ...string) ([]store.Item, error) {
	items := make([]store.Item, len(keys))
	for i, key := range keys {
		items[i].Key = key
		s.mu.RLock()
		_, present := s.versions[key]
		s.mu.RUnlock()
		if !present {
			continue
		}
		found, err := s.items(ctx, "SELECT key, version, value FROM items WHERE key = ?", key)
		if err != nil {
			return nil, err
		}
		copy(items[i:], found)
	}
	return items, nil
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, index, after string, limit int) ([]store.Item, error) {
	return s.items(ctx, `SELECT key, version, value FROM listings JOIN items USING (key)
		WHERE name = ? AND listings.key > ? ORDER BY listings.key LIMIT ?`, index, after, max(limit, 0))
}

// Due implements [store.Store].
func (s *Store) Due(ctx context.Context, limit int) ([]store.Item, error) {
	return s.items(ctx, "SELECT key, version, value FROM items WHERE due <= ? ORDER BY due, key LIMIT ?", s.Now().UnixMicro(), max(limit, 0))
}

func (s *Store) expired(ctx context.Context, limit int) ([]store.Item, error) {
	return s.items(ctx, "SELECT key, version, NULL FROM items WHERE expires <= ? LIMIT ?", s.Now().UnixMicro(), limit)
}

// Dump implements [store.Store].
func (s *Store) Dump(ctx context.Context, visit func(store.Put) error) error {
	return s.query(ctx, "SELECT key, value, due, expires FROM items ORDER BY key", nil, func(rows *sql.Rows) error {
		put := store.Put{Version: store.Any}
		var due, expires sql.NullInt64
		if err := rows.Scan(&put.Key, &put.Value, &due, &expires); err != nil {
			return err
		}
		if put.Value == nil {
			put.Value = []byte{}
		}
		if due.Valid {
			put.Due = time.UnixMicro(due.Int64)
		}
		if expires.Valid {
			put.Expires = time.UnixMicro(expires.Int64)
		}
		err := s.query(ctx, "SELECT name FROM listings WHERE key = ? ORDER BY name", []any{put.Key}, func(rows *sql.Rows) error {
			put.Indexes = append(put.Indexes, "")
			return rows.Scan(&put.Indexes[len(put.Indexes)-1])
		})
		if err != nil {
			return err
		}
		return visit(put)
	})
}

// place checks a stream's name and a cursor. Only a checked name goes into SQL.
func (s *Store) place(name store.Stream, at store.Cursor) (*stream, int64, error) {
	stamp, err := store.Place(name, at)
	return s.streams[name], stamp, err
}

func (s *Store) ends(st *stream) (head, tail int64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return st.head, st.tail
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, r store.Range) ([]store.Entry, error) {
	st, from, err := s.place(r.Stream, r.From)
	if err != nil {
		return nil, err
	}
	_, high := s.ends(st)
	low, order, skip := int64(0), "ASC", int64(1)
	if r.Inclusive {
		skip = 0
	}
	if !r.Backward {
		low = from + skip
	} else if order = "DESC"; r.From != "" {
		high = min(high, from-skip)
	}
	var entries []store.Entry
	if low <= high {
		var stamp int64
		var data []byte
		bytes := 0
		text := "SELECT stamp, data FROM " + string(r.Stream) + " WHERE stamp BETWEEN ? AND ? ORDER BY stamp " + order
		err = s.query(ctx, text, []any{low, high}, func(rows *sql.Rows) error {
			if err := rows.Scan(&stamp, &data); err != nil {
				return err
			}
			entries = append(entries, store.Entry{Cursor: store.CursorOf(stamp), Data: data})
			if bytes += len(data); bytes >= store.ReadBytes || len(entries) >= r.Limit {
				return errEnough
			}
			return nil
		})
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", r.Stream, err)
	}
	if head, _ := s.ends(st); r.Misses(store.CursorOf(head)) {
		return nil, store.ErrTrimmed
	}
	return entries, nil
}

// Head implements [store.Store].
func (s *Store) Head(_ context.Context, name store.Stream) (store.Cursor, error) {
	st, _, err := s.place(name, "")
	if err != nil {
		return "", err
	}
	head, _ := s.ends(st)
	return store.CursorOf(head), nil
}

// Tail implements [store.Store].
func (s *Store) Tail(_ context.Context, name store.Stream) (store.Cursor, error) {
	st, _, err := s.place(name, "")
	if err != nil {
		return "", err
	}
	_, tail := s.ends(st)
	return store.CursorOf(tail), nil
}

// Wait implements [store.Store].
func (s *Store) Wait(ctx context.Context, name store.Stream, after store.Cursor) error {
	st, stamp, err := s.place(name, after)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if st.tail > stamp && (after != "" || st.tail > st.head) {
		s.mu.Unlock()
		return nil
	}
	if st.grown == nil {
		st.grown = make(chan struct{})
	}
	grown := st.grown
	s.mu.Unlock()
	select {
	case <-grown:
		return nil
	case <-s.closed:
		return store.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}
