package sqlite

import (
	"encoding/binary"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// receipts remembers ids in two generations, and forgets the older one whenever the newer is full or old.
// On disk, each batch's receipts are one row.
type receipts struct {
	newer, older           map[store.Digest]store.Outcome
	newerSince, olderSince int64
}

const encodedReceipt = len(store.Digest{}) + 8

func appendReceipt(encoded []byte, id store.Digest, r store.Outcome) []byte {
	return binary.BigEndian.AppendUint64(append(encoded, id[:]...), uint64(r))
}

func (r *receipts) find(id store.Digest) (store.Outcome, bool) {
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
		r.newer, r.newerSince = map[store.Digest]store.Outcome{}, stamp
	}
	for ; len(encoded) >= encodedReceipt; encoded = encoded[encodedReceipt:] {
		r.newer[store.Digest(encoded)] = store.Outcome(binary.BigEndian.Uint64(encoded[len(store.Digest{}):]))
	}
}
