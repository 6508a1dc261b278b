package redis

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/batch"
)

//go:embed write.lua
var writeSource string

var writeScript = goredis.NewScript(writeSource)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, w store.Write) (store.Receipt, error) {
	// Any write may have to be sent again, so it needs an id.
	anonymous := w.ID == "" && len(w.Puts)+len(w.Appends) > 0
	if anonymous {
		w.ID = s.name + strconv.FormatUint(s.serial.Add(1), 36)
	}
	queue := s.queue
	if w.Upkeep {
		queue = s.upkeep
	}
	receipt, err := queue.Write(ctx, w)
	receipt.Repeated = receipt.Repeated && !anonymous
	return receipt, err
}

// commit sends a batch as one call of write.lua.
func (s *Store) commit(jobs []*batch.Job) error {
	args := encode(s.allKeys, jobs)
	var replies []any
	err := s.do(s.alive, func(ctx context.Context, c *goredis.Client) (err error) {
		args[0], args[1] = "evalsha", writeScript.Hash()
		replies, err = s.send(ctx, c, args)
		if goredis.HasErrorPrefix(err, "NOSCRIPT") {
			args[0], args[1] = "eval", writeSource
			replies, err = s.send(ctx, c, args)
		}
		return err
	})
	if err != nil {
		return err
	}
	if len(replies) != len(jobs) {
		return fmt.Errorf("sent Redis %d writes and got %d replies", len(jobs), len(replies))
	}
	for i, job := range jobs {
		job.Receipt, job.Err = receiptOf(replies[i])
		// An entry is confirmed once a write at or after it is.
		for seen := s.confirmed.Load(); seen < job.Receipt.Version; seen = s.confirmed.Load() {
			s.confirmed.CompareAndSwap(seen, job.Receipt.Version)
		}
	}
	return nil
}

func receiptOf(reply any) (store.Receipt, error) {
	if text, repeated := reply.(string); repeated {
		outcome, err := strconv.ParseInt(text, 10, 64)
		return store.Outcome(outcome).Receipt(true), err
	}
	if outcome, _ := reply.(int64); outcome != 0 {
		return store.Outcome(outcome).Receipt(false), nil
	}
	return store.Receipt{}, store.ErrConflict
}

// send runs the script, waits for Redis's replicas on the same connection if it must, and sets the clock.
func (s *Store) send(ctx context.Context, c *goredis.Client, args []any) ([]any, error) {
	script, sent := goredis.NewCmd(ctx, args...), time.Now()
	if s.acks == 0 {
		if err := c.Process(ctx, script); err != nil {
			return nil, err
		}
	} else {
		wait := goredis.NewIntCmd(ctx, "wait", s.acks, s.timeout.Milliseconds()/2)
		if err := pipeline(ctx, c, script, wait); err != nil {
			return nil, err
		}
		if wait.Val() < int64(s.acks) {
			return nil, fmt.Errorf("%d of Redis's replicas acknowledged the write in time, and it takes %d", wait.Val(), s.acks)
		}
	}
	replies, err := script.Slice()
	if err != nil || len(replies) == 0 {
		return nil, err
	}
	now, _ := replies[0].(int64)
	s.clock.observe(time.UnixMicro(now), sent)
	return replies[1:], nil
}

// Ping implements [store.Store].
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.Write(ctx, store.Write{})
	return err
}

// confirm returns once Redis's replicas have all that has been written.
func (s *Store) confirm(ctx context.Context) error {
	_, err := s.Write(ctx, store.Write{Upkeep: true})
	return err
}

// Written implements [store.Store].
func (s *Store) Written(ctx context.Context, id string) (store.Receipt, error) {
	digest := store.DigestOf(id)
	for {
		confirmed := s.confirmed.Load()
		var reply any
		err := s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
			reply, err = writtenScript.Run(ctx, c, []string{s.keys.receipts, s.keys.oldReceipts}, digest[:]).Result()
			return err
		})
		if _, found := reply.(string); err != nil || !found {
			return store.Receipt{}, err
		}
		receipt, err := receiptOf(reply)
		if err != nil || s.acks == 0 || receipt.Version <= confirmed {
			return receipt, err
		}
		// The caller will act on this write, so it must be as safe as one of the caller's own.
		if err := s.confirm(ctx); err != nil {
			return store.Receipt{}, err
		}
	}
}

// KEYS: both generations of receipts. ARGV: a digest. Returns its outcome as text, or 0.
var writtenScript = goredis.NewScript(`
return redis.call('HGET', KEYS[1], ARGV[1]) or redis.call('HGET', KEYS[2], ARGV[1]) or 0`)
