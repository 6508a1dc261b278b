// Package sqlite is the embedded store: one SQLite file in WAL mode, owned by one process.
//
// Since nobody else writes the file, the versions of items, the recent receipts and the ends of the streams are
// mirrored in memory. Conditions are answered from there, and a batch of decisions costs one insert each.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/batch"
)

// File is the name of the database in the data folder.
const File = "sayso.db"

// ErrLocked says that another process has the data folder open.
var ErrLocked = errors.New("another sayso is using this data folder")

// Config says where and how to store.
type Config struct {
	// Dir is the data folder. It is created if need be.
	Dir string
	// Durable syncs every commit to disk. Without it a commit survives a crash of the process, but not a power cut.
	Durable bool
	// Sweep is how often expired items are deleted. Zero means 30 seconds.
	Sweep time.Duration
}

// Store implements [store.Store].
type Store struct {
	lock    *flock.Flock
	readers *sql.DB
	queries sync.Map // SQL text -> *sql.Stmt on readers
	queue   *batch.Queue
	journal *checkpointer
	stop    func() // ends the sweeper
	closed  chan struct{}
	close   func() error

	// writing guards writer. The mirror changes only under both writing and mu, so either is enough to read it.
	writing   sync.Mutex
	writer    *writer
	stamp     int64 // the last one used
	changes   changes
	forgotten int64 // the receipts before this stamp have been deleted

	mu        sync.RWMutex
	versions  map[string]int64
	receipts  receipts
	streams   map[store.Stream]*stream
	failure   error     // why the last commit failed, if it did
	committed time.Time // when it was tried
}

// stream is the mirror of one stream.
type stream struct {
	insert     string
	head, tail int64
	grown      chan struct{} // closed when tail moves; nil while nobody waits
}

// Open opens or creates the store in a folder, and locks the folder until Close.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	dir, err := filepath.Abs(cfg.Dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("creating the data folder: %w", err)
	}
	s := &Store{lock: flock.New(filepath.Join(dir, "sayso.lock")), closed: make(chan struct{})}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("locking the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%s: %w: stop it, choose another folder with --data, or share a store with --redis", dir, ErrLocked)
	}
	path := filepath.Join(dir, File)
	if err := s.open(ctx, path, cfg.Durable); err != nil {
		return nil, errors.Join(fmt.Errorf("opening %s: %w", path, err), s.release())
	}
	s.queue = batch.New(s.commit, true)
	s.stop = store.Sweep(s, cfg.Sweep, s.expired)
	s.close = sync.OnceValue(func() error {
		s.stop()
		s.queue.Close()
		close(s.closed)
		return s.release()
	})
	return s, nil
}

func (s *Store) open(ctx context.Context, path string, durable bool) error {
	// SQLite would make the file readable by everybody. Its journal takes the file's mode.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	synchronous := "synchronous(NORMAL)"
	if durable {
		synchronous = "synchronous(FULL)"
	}
	var err error
	s.writer, err = openWriter(source(path, "journal_mode(WAL)", synchronous, "wal_autocheckpoint(8000)", "journal_size_limit(33554432)"))
	if err != nil {
		return err
	}
	if s.readers, err = sql.Open("sqlite", source(path, "query_only(1)", "cache_size(-512)")); err != nil {
		return err
	}
	s.readers.SetMaxOpenConns(4)
	s.readers.SetMaxIdleConns(4)
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if s.journal, err = startCheckpointer(source(path, synchronous), &s.writing); err != nil {
		return err
	}
	return s.load(ctx)
}

// source returns the driver's name for a file, whatever characters its path holds.
func source(path string, pragmas ...string) string {
	query := url.Values{"_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}
	return name.String()
}

// Close implements [store.Store].
func (s *Store) Close() error { return s.close() }

func (s *Store) release() error {
	var errs []error
	if s.journal != nil {
		errs = append(errs, s.journal.close())
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.readers != nil {
		errs = append(errs, s.readers.Close())
	}
	if s.writer != nil {
		errs = append(errs, s.writer.close())
	}
	return errors.Join(append(errs, s.lock.Unlock())...)
}

// Now implements [store.Store].
func (s *Store) Now() time.Time { return time.Now() }

// Ping implements [store.Store]. It goes by the last commit while that is recent, so that an idle server leaves the
// disk alone, and because a tiny write may fit on a full disk where real ones do not.
func (s *Store) Ping(ctx context.Context) error {
	select {
	case <-s.closed:
		return store.ErrClosed
	default:
	}
	s.mu.RLock()
	failure, age := s.failure, time.Since(s.committed)
	s.mu.RUnlock()
	if age < 5*time.Second || failure == nil && age < 5*time.Minute {
		return failure
	}
	_, err := s.Write(ctx, store.Write{})
	return err
}

// Snapshot copies the store in dir, which a server may be using, as it is at one moment, into the empty folder to.
func Snapshot(ctx context.Context, dir, to string) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("there is no store in %s: %w", dir, err)
	}
	db, err := sql.Open("sqlite", source(path))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, "VACUUM INTO ?", filepath.Join(to, File)); err != nil {
		return fmt.Errorf("copying %s: %w", path, err)
	}
	return nil
}
