package store

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"
)

// itemFormat is the first byte of every value that [Encode] makes.
const itemFormat = 1

// Encode returns an item's value: a format version, the private fields as JSON, then the public message, if any.
// It panics on what cannot be encoded, which is a bug: callers store only valid UTF-8 and plain structs.
func Encode(private any, public proto.Message) []byte {
	text, err := json.Marshal(private)
	if err != nil {
		panic(err)
	}
	value := append(binary.AppendUvarint([]byte{itemFormat}, uint64(len(text))), text...)
	if public != nil {
		if value, err = (proto.MarshalOptions{}).MarshalAppend(value, public); err != nil {
			panic(err)
		}
	}
	return value
}

// Decode reads a value that [Encode] made. It leaves its targets alone if the item is absent.
func Decode(item Item, private any, public proto.Message) error {
	if len(item.Value) == 0 {
		return nil
	}
	if item.Value[0] != itemFormat {
		return fmt.Errorf("item %s has format %d and this sayso reads format %d: upgrade sayso", item.Key, item.Value[0], itemFormat)
	}
	size, n := binary.Uvarint(item.Value[1:])
	if n <= 0 || size > uint64(len(item.Value)-1-n) {
		return fmt.Errorf("item %s is damaged", item.Key)
	}
	rest := item.Value[1+n:]
	err := json.Unmarshal(rest[:size], private)
	if err == nil && public != nil {
		err = proto.Unmarshal(rest[size:], public)
	}
	if err != nil {
		return fmt.Errorf("item %s is damaged: %w", item.Key, err)
	}
	return nil
}

// Load reads one item into its targets, as [Decode] does, and returns its version.
func Load(ctx context.Context, s Store, key string, private any, public proto.Message) (int64, error) {
	items, err := s.Get(ctx, key)
	if err != nil {
		return 0, err
	}
	return items[0].Version, Decode(items[0], private, public)
}

// Each calls visit for every item of an index, in key order, a page at a time.
func Each(ctx context.Context, s Store, index string, visit func(Item) error) error {
	const page = 100
	for after := ""; ; {
		items, err := s.Scan(ctx, index, after, page)
		if err != nil {
			return err
		}
		for _, item := range items {
			if err := visit(item); err != nil {
				return err
			}
			after = item.Key
		}
		if len(items) < page {
			return nil
		}
	}
}

// Update runs a read, decide and write step until it ends in anything but [ErrConflict].
func Update(ctx context.Context, step func() error) error {
	for attempt := 0; ; attempt++ {
		if err := step(); !errors.Is(err, ErrConflict) {
			return err
		}
		// The first conflict is usually a stale cache. Later ones are a crowd, which jitter spreads out.
		if err := Pause(ctx, rand.N(time.Duration(min(attempt, 20))*time.Millisecond+1)); err != nil {
			return err
		}
	}
}

// Pause waits for a while before a retry, or returns the error of a context that ends first.
func Pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Add makes other's checks, puts and appends part of w.
func (w *Write) Add(other Write) {
	w.Checks = append(w.Checks, other.Checks...)
	w.Puts = append(w.Puts, other.Puts...)
	w.Appends = append(w.Appends, other.Appends...)
}
