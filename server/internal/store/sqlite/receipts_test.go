package sqlite

import (
	"database/sql"
	"encoding/binary"
	"testing"

	"github.com/sayso-gate/sayso/server/internal/store"
)

func TestReceiptsAreBoundedInCount(t *testing.T) {
	id := func(n int) (digest store.Digest) {
		binary.BigEndian.PutUint64(digest[:], uint64(n))
		return digest
	}
	var r receipts
	for n := 1; n <= 2*store.ReceiptCount+10; n++ {
		r.add(int64(n), appendReceipt(nil, id(n), store.Outcome(n)))
		if oldest := max(n-store.ReceiptCount, 1); n%store.ReceiptCount < 3 {
			if outcome, _ := r.find(id(oldest)); outcome != store.Outcome(oldest) {
				t.Fatalf("after %d writes, write %d is forgotten", n, oldest)
			}
		}
	}
	if _, found := r.find(id(1)); found {
		t.Error("the first write is still remembered")
	}
}

func TestOldReceiptsLeaveTheFile(t *testing.T) {
	s, err := Open(t.Context(), Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		s.stamp += store.ReceiptLifetime.Microseconds()
		if _, err := s.Write(t.Context(), store.Write{ID: id}); err != nil {
			t.Fatal(err)
		}
	}
	var rows int
	if err := s.query(t.Context(), "SELECT count(*) FROM receipts", nil, func(r *sql.Rows) error { return r.Scan(&rows) }); err != nil || rows != 3 {
		t.Errorf("%d rows are left, want 3: %v", rows, err)
	}
}
