package sqlite

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// digest stands for a write's id.
type digest [16]byte

func digestOf(id string) digest {
	sum := sha256.Sum256([]byte(id))
	return digest(sum[:16])
}

// receipt is a write's stamp, negated if the write appended nothing. Its first append has the same stamp.
type receipt int64

func (r receipt) public(repeated bool) store.Receipt {
	if r < 0 {
		return store.Receipt{Repeated: repeated, Version: int64(-r)}
	}
	return store.Receipt{Repeated: repeated, Version: int64(r), Cursor: store.CursorOf(int64(r))}
}

// receipts remembers ids in two generations, and forgets the older one whenever the newer is full or old.
// On disk, each batch's receipts are one row.
type receipts struct {
	newer, older           map[digest]receipt
	newerSince, olderSince int64
}

const encodedReceipt = len(digest{}) + 8

func appendReceipt(encoded []byte, id digest, r receipt) []byte {
	return binary.BigEndian.AppendUint64(append(encoded, id[:]...), uint64(r))
}

func (r *receipts) find(id digest) (receipt, bool) {
	found, ok := r.newer[id]
	if !ok {
		found, ok = r.older[id]
	}
	return found, ok
}

// add remembers the receipts of the batch with this stamp.
func (r *receipts) add(stamp int64, encoded []byte) {
	if r.newer == nil || len(r.newer) >= store.ReceiptCount || stamp-r.newerSince > store.ReceiptLifetime.Microseconds() {
		r.older, r.olderSince = r.newer, r.newerSince
		r.newer, r.newerSince = map[digest]receipt{}, stamp
	}
	for ; len(encoded) >= encodedReceipt; encoded = encoded[encodedReceipt:] {
		r.newer[digest(encoded)] = receipt(binary.BigEndian.Uint64(encoded[len(digest{}):]))
	}
}
