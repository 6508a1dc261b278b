package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// writer is the one connection that writes. It speaks to the driver directly, since it needs no pool and no locks.
// The first error of a transaction sticks, and finish returns it.
type writer struct {
	conn       driver.Conn
	statements map[string]driver.Stmt
	args       []driver.NamedValue
	err        error
}

func openWriter(source string) (*writer, error) {
	conn, err := new(sqlite.Driver).Open(source)
	if err != nil {
		return nil, err
	}
	return &writer{conn: conn, statements: map[string]driver.Stmt{}}, nil
}

func (w *writer) exec(query string, args ...any) {
	if w.err != nil {
		return
	}
	if w.conn == nil {
		w.err = store.ErrClosed
		return
	}
	statement, ok := w.statements[query]
	if !ok {
		if statement, w.err = w.conn.Prepare(query); w.err != nil {
			return
		}
		w.statements[query] = statement
	}
	w.args = w.args[:0]
	for i, arg := range args {
		w.args = append(w.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	_, w.err = statement.(driver.StmtExecContext).ExecContext(context.Background(), w.args)
	clear(w.args)
}

// finish commits the transaction, or rolls it back and returns its first error.
func (w *writer) finish() error {
	w.exec("COMMIT")
	err := w.err
	if err != nil {
		w.err = nil
		w.exec("ROLLBACK") // It fails if SQLite has already rolled back by itself.
		w.err = nil
	}
	return err
}

func (w *writer) close() error {
	var errs []error
	for _, statement := range w.statements {
		errs = append(errs, statement.Close())
	}
	errs = append(errs, w.conn.Close())
	w.conn = nil
	return errors.Join(errs...)
}
