package backup_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/backup"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func embedded(t *testing.T) store.Store {
	s, err := sqlite.Open(t.Context(), sqlite.Config{Dir: t.TempDir()})
	ok(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// grow records decisions, seals them, and trims the record to 100 KB.
func grow(t *testing.T, s store.Store, decisions int) {
	var w store.Write
	for i := range decisions {
		entry, err := decision.Append(&saysov1.Record{Entry: &saysov1.Record_Decision{Decision: &saysov1.Decision{Title: fmt.Sprintf("%100d", i)}}})
		ok(t, err)
		w.Appends = append(w.Appends, entry)
	}
	_, err := s.Write(t.Context(), w)
	ok(t, err)
	ended, end := context.WithCancel(t.Context())
	end()
	testenv.Eventually(t, "the record to be sealed and trimmed", func() bool {
		decision.New(decision.Config{Store: s, MaxBytes: 100_000}).Run(ended)
		report := verify(t, s)
		return report.GetUnsealed() == 0 && report.GetSealed() < 1000
	})
}

func filled(t *testing.T) store.Store {
	s := embedded(t)
	grow(t, s, 1200)
	later := time.Now().Add(time.Hour)
	_, err := s.Write(t.Context(), store.Write{Puts: []store.Put{
		{Key: "approval/\xff", Value: []byte{0, 1}, Indexes: []string{"open", "open/a"}, Due: later, Expires: later}, {Key: "empty", Value: []byte{}},
	}})
	ok(t, err)
	return s
}

func verify(t *testing.T, s store.Store) *saysov1.VerifyResponse {
	report, err := decision.New(decision.Config{Store: s}).Verify(t.Context(), nil)
	ok(t, err)
	if len(report.GetProblems()) > 0 {
		t.Errorf("the record does not verify: %q", report.GetProblems())
	}
	return report
}

// contents returns all that a backup should keep. The head of the chain stands for the records.
func contents(t *testing.T, s store.Store) map[string]any {
	head, err := s.Head(t.Context(), store.Decisions)
	ok(t, err)
	all := map[string]any{"head": head, "chain": verify(t, s).GetHead()}
	ok(t, s.Dump(t.Context(), func(put store.Put) error {
		all[put.Key] = put
		return nil
	}))
	return all
}

func export(t *testing.T, s store.Store) []byte {
	var file bytes.Buffer
	_, err := backup.Export(t.Context(), s, &file)
	ok(t, err)
	return file.Bytes()
}

func restore(t *testing.T, s store.Store, file []byte) error {
	_, err := backup.Import(t.Context(), s, bytes.NewReader(file))
	return err
}

func unzip(t *testing.T, file []byte) string {
	reader, err := gzip.NewReader(bytes.NewReader(file))
	ok(t, err)
	text, err := io.ReadAll(reader)
	ok(t, err)
	return string(text)
}

func TestMovesToRedisAndBack(t *testing.T) {
	first, last := filled(t), embedded(t)
	shared, err := redis.Open(t.Context(), redis.Config{URL: redistest.Start(t).URL + "?timeout=1m"})
	ok(t, err)
	defer shared.Close()
	ok(t, restore(t, shared, export(t, first)))
	edited := "\uFEFF" + strings.ReplaceAll(unzip(t, export(t, shared)), "\n", "\r\n\r\n")
	ok(t, restore(t, last, []byte(edited)))
	for _, s := range []store.Store{shared, last} {
		if diff := cmp.Diff(contents(t, first), contents(t, s)); diff != "" {
			t.Errorf("%T (-want +got):\n%s", s, diff)
		}
		grow(t, s, 200)
	}
	if err := restore(t, shared, export(t, first)); err == nil || !strings.Contains(err.Error(), "record of its own") {
		t.Errorf("a second import gave %v", err)
	}
}

// busy is a store whose servers seal and trim at each step of an export.
type busy struct {
	store.Store
	meanwhile func()
}

func (b busy) Dump(ctx context.Context, visit func(store.Put) error) error {
	b.meanwhile()
	return b.Store.Dump(ctx, visit)
}

func (b busy) Get(ctx context.Context, keys ...string) ([]store.Item, error) {
	defer b.meanwhile()
	return b.Store.Get(ctx, keys...)
}

func TestABackupOfABusyStoreVerifies(t *testing.T) {
	from, to := embedded(t), embedded(t)
	ok(t, restore(t, to, export(t, busy{from, func() { grow(t, from, 250) }})))
	if report := verify(t, to); report.GetSealed() != 500 || report.GetUnsealed() != 250 {
		t.Errorf("got %v", report)
	}
}

func TestADamagedFileChangesNothing(t *testing.T) {
	file := export(t, filled(t))
	text := unzip(t, file)
	lines := strings.SplitAfter(text, "\n")
	flipped := bytes.Clone(file)
	flipped[len(flipped)-6] ^= 1
	for _, c := range []struct{ file, want string }{
		{"", "not a backup"},
		{`{"some":"json"}`, "not a backup"},
		{string(file[:len(file)/2]), "damaged"},
		{string(flipped), "checksum"},
		{strings.Join(lines[:100], ""), "cut short"},
		{strings.Replace(text, lines[50], "", 1), "should hold"},
		{strings.Replace(text, lines[50], lines[50]+lines[50], 1), "line 52: a cursor"},
		{text + text, "after its end"},
		{strings.Replace(text, `"sayso_backup":1`, `"sayso_backup":2`, 1), "upgrade sayso"},
	} {
		s := embedded(t)
		if err := restore(t, s, []byte(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if _, err := backup.Export(t.Context(), s, io.Discard); err == nil || !strings.Contains(err.Error(), "is empty") {
			t.Errorf("after %q, an export gave %v", c.want, err)
		}
	}
}

// failing is a store that goes away after some writes.
type failing struct {
	store.Store
	left int
}

func (f *failing) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	if f.left--; f.left < 0 {
		return store.Receipt{}, errors.New("away")
	}
	return f.Store.Write(ctx, w)
}

func TestAnInterruptedImportGoesOn(t *testing.T) {
	from, to := filled(t), embedded(t)
	file := export(t, from)
	if restore(t, &failing{to, 3}, file) == nil || backup.CheckWhole(t.Context(), to) == nil {
		t.Fatal("half an import passes for a whole one")
	}
	if restore(t, to, export(t, from)) == nil {
		t.Fatal("went on with another backup")
	}
	ok(t, restore(t, to, file))
	ok(t, backup.CheckWhole(t.Context(), to))
	if diff := cmp.Diff(contents(t, from), contents(t, to)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
