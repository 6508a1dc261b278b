package sqlite

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// schema is format 1, less the table of each stream. Times are Unix microseconds.
const schema = `
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE items (key TEXT PRIMARY KEY, version INTEGER NOT NULL, due INTEGER, expires INTEGER, value BLOB);
CREATE INDEX items_due ON items (due, key) WHERE due IS NOT NULL;
CREATE INDEX items_expires ON items (expires) WHERE expires IS NOT NULL;
CREATE TABLE listings (name TEXT, key TEXT, PRIMARY KEY (name, key)) WITHOUT ROWID;
CREATE INDEX listings_key ON listings (key);
CREATE TABLE receipts (stamp INTEGER PRIMARY KEY, batch BLOB NOT NULL);
`

const setMeta = "INSERT OR REPLACE INTO meta VALUES (?, ?)"

// migrate creates the tables of a new file, and refuses a file of a newer format.
func (s *Store) migrate(ctx context.Context) error {
	var format int64
	if err := s.readers.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	if format != 0 {
		return store.CheckFormat(format)
	}
	script := schema
	for _, name := range store.Streams() {
		script += fmt.Sprintf("CREATE TABLE %s (stamp INTEGER PRIMARY KEY, data BLOB);\n", name)
	}
	s.writer.exec("BEGIN IMMEDIATE")
	s.writer.exec(script + fmt.Sprintf("PRAGMA user_version = %d", store.Format))
	return s.writer.finish()
}

// load fills the mirror from the file.
func (s *Store) load(ctx context.Context) error {
	meta, err := s.numbers(ctx, "SELECT name, value FROM meta")
	if err != nil {
		return err
	}
	s.stamp = meta["stamp"]
	s.streams = map[store.Stream]*stream{}
	for _, name := range store.Streams() {
		st := &stream{insert: fmt.Sprintf("INSERT INTO %s VALUES (?, ?)", name), head: meta[headName(name)]}
		query := fmt.Sprintf("SELECT coalesce(max(stamp), ?) FROM %s", name)
		if err := s.readers.QueryRowContext(ctx, query, st.head).Scan(&st.tail); err != nil {
			return err
		}
		s.streams[name] = st
		s.stamp = max(s.stamp, st.tail)
	}
	if s.versions, err = s.numbers(ctx, "SELECT key, version FROM items"); err != nil {
		return err
	}
	return s.query(ctx, "SELECT stamp, batch FROM receipts ORDER BY stamp", nil, func(rows *sql.Rows) error {
		var stamp int64
		var encoded sql.RawBytes
		if err := rows.Scan(&stamp, &encoded); err != nil {
			return err
		}
		s.receipts.add(stamp, encoded)
		s.stamp = max(s.stamp, stamp)
		return nil
	})
}

func (s *Store) numbers(ctx context.Context, query string) (map[string]int64, error) {
	numbers := map[string]int64{}
	return numbers, s.query(ctx, query, nil, func(rows *sql.Rows) error {
		var name string
		var number int64
		err := rows.Scan(&name, &number)
		numbers[name] = number
		return err
	})
}

func headName(name store.Stream) string { return "head of " + string(name) }
