package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"
)

// This file holds what the back ends share.

// Digest stands for a write's id, so that every receipt has the same small size.
type Digest [16]byte

// DigestOf returns the digest of an id.
func DigestOf(id string) Digest {
	sum := sha256.Sum256([]byte(id))
	return Digest(sum[:16])
}

// Outcome is a receipt as it is stored: the write's stamp, negated if the write appended nothing.
// Its first append has the same stamp.
type Outcome int64

// Receipt unpacks the outcome.
func (o Outcome) Receipt(repeated bool) Receipt {
	if o < 0 {
		return Receipt{Repeated: repeated, Version: int64(-o)}
	}
	return Receipt{Repeated: repeated, Version: int64(o), Cursor: CursorOf(int64(o))}
}

// Sweep starts a goroutine. At each interval, 30 seconds if zero, it deletes the items that expired lists,
// unless they have changed since. It runs until stop is called.
func Sweep(s Store, every time.Duration, expired func(ctx context.Context, limit int) ([]Item, error)) (stop func()) {
	const limit = 200
	ctx, cancel := context.WithCancel(context.Background())
	sweep := func() (more bool) {
		items, err := expired(ctx, limit)
		if err != nil || len(items) == 0 {
			return false
		}
		w := Write{Upkeep: true}
		for _, item := range items {
			w.Puts = append(w.Puts, Put{Key: item.Key, Version: item.Version})
		}
		// Whatever fails here is still expired at the next tick.
		_, err = s.Write(ctx, w)
		return err == nil && len(items) == limit
	}
	var running sync.WaitGroup
	running.Go(func() {
		tick := time.NewTicker(cmp.Or(every, 30*time.Second))
		defer tick.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
				for more := true; more; {
					more = sweep()
				}
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// CheckFormat refuses a stored layout that this program does not know.
func CheckFormat(found int64) error {
	if found > Format {
		return fmt.Errorf("the store has format %d, and this sayso reads up to format %d: upgrade sayso", found, Format)
	}
	return nil
}

// Place checks a stream's name, and returns the stamp of a cursor in it.
func Place(s Stream, at Cursor) (int64, error) {
	if !slices.Contains(Streams(), s) {
		return 0, fmt.Errorf("there is no stream %q", s)
	}
	return at.Stamp()
}
