package store

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// Sweep is for back ends. At each interval, 30 seconds if zero, it deletes the items that expired lists,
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
