package sqlite_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
	"github.com/sayso-gate/sayso/server/internal/store/storetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(tb testing.TB, cfg sqlite.Config) *sqlite.Store {
	tb.Helper()
	s, err := sqlite.Open(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

// alter changes the file behind the store's back.
func alter(t *testing.T, dir, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, sqlite.File))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(statement)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() (store.Store, error) {
		cfg := sqlite.Config{Dir: filepath.Join(t.TempDir(), "a b#c%20é"), Sweep: storetest.Sweep}
		return func() (store.Store, error) { return sqlite.Open(t.Context(), cfg) }
	})
}

func TestOneServerToAFolder(t *testing.T) {
	cfg := sqlite.Config{Dir: t.TempDir(), Durable: true}
	first := open(t, cfg)
	if _, err := sqlite.Open(t.Context(), cfg); !errors.Is(err, sqlite.ErrLocked) {
		t.Fatalf("the second Open gave %v", err)
	}
	if err := errors.Join(first.Ping(t.Context()), first.Close()); err != nil {
		t.Fatal(err)
	}
	open(t, cfg)
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	dir := filepath.Join(t.TempDir(), "data")
	open(t, sqlite.Config{Dir: dir})
	for _, name := range []string{"", sqlite.File, sqlite.File + "-wal"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q: %v, %v", name, info, err)
		}
	}
}

func TestRefusesFilesItCannotRead(t *testing.T) {
	newer, foreign := t.TempDir(), t.TempDir()
	alter(t, newer, fmt.Sprint("PRAGMA user_version = ", store.Format+1))
	if err := os.WriteFile(filepath.Join(foreign, sqlite.File), []byte(strings.Repeat("text", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{newer: "upgrade sayso", foreign: "not a database"} {
		for range 2 { // The second time shows that the lock was released.
			if _, err := sqlite.Open(t.Context(), sqlite.Config{Dir: dir}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestAFailedCommitLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	s := open(t, sqlite.Config{Dir: dir})
	alter(t, dir, "CREATE TRIGGER full BEFORE INSERT ON decisions BEGIN SELECT raise(FAIL, 'disk is full'); END")
	w := store.Write{ID: "id", Puts: []store.Put{{Key: "k", Value: []byte("v")}}, Appends: []store.Append{{Stream: store.Decisions, Data: []byte("x")}}}
	if _, err := s.Write(t.Context(), w); err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Fatalf("the write gave %v", err)
	}
	alter(t, dir, "DROP TRIGGER full")
	if receipt, err := s.Write(t.Context(), w); err != nil || receipt.Repeated {
		t.Errorf("the second write gave %+v, %v", receipt, err)
	}
	if err := s.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, durable := range []bool{false, true} {
		b.Run(fmt.Sprint("durable=", durable), func(b *testing.B) {
			storetest.Bench(b, func(b *testing.B) store.Store { return open(b, sqlite.Config{Dir: b.TempDir(), Durable: durable}) }, nil)
		})
	}
}
