package redis

import (
	"context"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// clock follows Redis's time. It runs on this machine's monotonic clock, and every write corrects it.
type clock struct {
	started time.Time
	origin  atomic.Int64 // Redis's time at started, in Unix nanoseconds
}

func (c *clock) now() time.Time { return time.Unix(0, c.origin.Load()).Add(time.Since(c.started)) }

// observe takes a time that Redis read at some moment since sent. The clock moves no more than that proves it must,
// so a slow reply does not disturb it.
func (c *clock) observe(remote, sent time.Time) {
	least := remote.Add(-time.Since(c.started)).UnixNano()
	most := remote.Add(-sent.Sub(c.started)).UnixNano()
	c.origin.Store(min(max(c.origin.Load(), least), most))
}

// Now implements [store.Store].
func (s *Store) Now() time.Time { return s.clock.now() }

func (s *Store) setClock(ctx context.Context) error {
	return s.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		sent := time.Now()
		remote, err := c.Time(ctx).Result()
		if err == nil {
			s.clock.observe(remote, sent)
		}
		return err
	})
}
