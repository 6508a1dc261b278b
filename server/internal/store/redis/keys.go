package redis

import (
	"fmt"
	"strconv"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// keys names everything that the store keeps. The prefix is a hash tag, so in a cluster they share a slot.
// No key has a time to live, so a volatile eviction policy takes none of them.
type keys struct {
	meta        string // hash: the format, the last stamp, and the head and the tail of each stream
	receipts    string // hash: digest of a write's id -> outcome
	oldReceipts string // the generation before
	versions    string // hash: key -> version, then a zero byte before each index that lists it
	items       string // hash: key -> version, then the value
	listings    string // sorted set, by text: index, zero byte, key
	due         string // sorted set of keys, by time
	expires     string // sorted set of keys, by time
	prefix      string
}

func newKeys(prefix string) keys {
	p := "{" + prefix + "}:"
	return keys{
		prefix: p, meta: p + "meta", receipts: p + "receipts", oldReceipts: p + "receipts:old", versions: p + "versions",
		items: p + "items", listings: p + "listings", due: p + "due", expires: p + "expires",
	}
}

// stream names a Redis stream. An entry's id is its stamp, and its one field is "d".
func (k keys) stream(s store.Stream) string { return k.prefix + string(s) }

// all returns the KEYS of write.lua.
func (k keys) all() []string {
	all := []string{k.meta, k.receipts, k.oldReceipts, k.versions, k.items, k.listings, k.due, k.expires}
	for _, s := range store.Streams() {
		all = append(all, k.stream(s))
	}
	return all
}

// The fields of meta that hold a stream's ends.
func (k keys) head(s store.Stream) string { return "head " + k.stream(s) }
func (k keys) tail(s store.Stream) string { return "tail " + k.stream(s) }

// stampWidth is the number of digits with which a stamp is stored.
const stampWidth = 16

// splitStamp parses the stamp that text begins with.
func splitStamp(text string) (stamp int64, rest string, err error) {
	if len(text) >= stampWidth {
		if stamp, err = strconv.ParseInt(text[:stampWidth], 10, 64); err == nil {
			return stamp, text[stampWidth:], nil
		}
	}
	return 0, "", fmt.Errorf("a value in Redis is damaged: it begins with %.20q", text)
}
