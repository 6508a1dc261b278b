package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// block is how long one blocking read lasts.
const block = 5 * time.Second

// stream is what this process knows of one stream.
type stream struct {
	entrySize atomic.Int64 // the mean of the last read, by which the next one is sized

	mu   sync.Mutex
	poll *poll // the blocking read that is under way
}

// poll is one blocking read, which all waiters share. It cannot be cancelled, so it may outlive them.
type poll struct {
	after int64
	done  chan struct{}
	err   error
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, r store.Range) ([]store.Entry, error) {
	for again := false; ; again = true {
		confirmed := store.CursorOf(s.confirmed.Load())
		entries, err := s.read(ctx, r)
		if err != nil || s.acks == 0 {
			return entries, err
		}
		// A failover could still take back an entry that Redis's replicas lack, so nobody sees it until they have it.
		read := len(entries)
		entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return e.Cursor > confirmed })
		if len(entries) == read || again && len(entries) > 0 {
			return entries, nil
		}
		if err := s.confirm(ctx); err != nil {
			return nil, err
		}
	}
}

func (s *Store) read(ctx context.Context, r store.Range) ([]store.Entry, error) {
	from, err := store.Place(r.Stream, r.From)
	if err != nil {
		return nil, err
	}
	st, skip := s.streams[r.Stream], int64(1)
	if r.Inclusive {
		skip = 0
	}
	args := []any{"xrange", s.keys.stream(r.Stream), from + skip, "+"}
	if r.Backward {
		args[0], args[2], args[3] = "xrevrange", max(from-skip, 0), "-"
		if r.From == "" {
			args[2] = "+"
		}
	}
	args = append(args, "count", max(min(int64(r.Limit), store.ReadBytes/(st.entrySize.Load()+1)), 1))
	var found []any
	var head store.Cursor
	err = s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
		// The head is read second, so that a trim in between cannot hide a gap.
		entries, end := goredis.NewCmd(ctx, args...), goredis.NewSliceCmd(ctx, "hmget", s.keys.meta, s.keys.head(r.Stream))
		if err := pipeline(ctx, c, entries, end); err != nil {
			return err
		}
		head = endOf(end)
		found, err = entries.Slice()
		return err
	})
	if err != nil {
		return nil, err
	}
	if r.Misses(head) {
		return nil, store.ErrTrimmed
	}
	entries, bytes := make([]store.Entry, 0, len(found)), 0
	for i := 0; i < len(found) && bytes < store.ReadBytes; i++ {
		entry, ok := entryOf(found[i])
		if !ok {
			return nil, fmt.Errorf("%s holds an entry that sayso did not write", s.keys.stream(r.Stream))
		}
		entries, bytes = append(entries, entry), bytes+len(entry.Data)
	}
	if len(entries) > 0 {
		st.entrySize.Store(int64(bytes / len(entries)))
	}
	return entries, nil
}

// entryOf reads [id, [field, value]].
func entryOf(reply any) (store.Entry, bool) {
	pair, _ := reply.([]any)
	if len(pair) != 2 {
		return store.Entry{}, false
	}
	id, _ := pair[0].(string)
	fields, _ := pair[1].([]any)
	stamp, err := strconv.ParseInt(strings.TrimSuffix(id, "-0"), 10, 54)
	if err != nil || len(fields) != 2 {
		return store.Entry{}, false
	}
	data, ok := fields[1].(string)
	return store.Entry{Cursor: store.CursorOf(stamp), Data: []byte(data)}, ok
}

// endOf reads one field of meta, which is absent for a stream that was never written or trimmed.
func endOf(reply *goredis.SliceCmd) store.Cursor {
	var stamp int64
	for _, field := range reply.Val() {
		text, _ := field.(string)
		stamp, _ = strconv.ParseInt(text, 10, 64)
	}
	return store.CursorOf(stamp)
}

func (s *Store) end(ctx context.Context, name store.Stream, field string) (store.Cursor, error) {
	if _, err := store.Place(name, ""); err != nil {
		return "", err
	}
	var reply *goredis.SliceCmd
	err := s.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		reply = c.HMGet(ctx, s.keys.meta, field)
		return reply.Err()
	})
	if err != nil {
		return "", err
	}
	return endOf(reply), nil
}

// Head implements [store.Store].
func (s *Store) Head(ctx context.Context, name store.Stream) (store.Cursor, error) {
	return s.end(ctx, name, s.keys.head(name))
}

// Tail implements [store.Store].
func (s *Store) Tail(ctx context.Context, name store.Stream) (store.Cursor, error) {
	return s.end(ctx, name, s.keys.tail(name))
}

// Wait implements [store.Store]. However many call it, it holds one connection for each stream.
func (s *Store) Wait(ctx context.Context, name store.Stream, after store.Cursor) error {
	stamp, err := store.Place(name, after)
	if err != nil {
		return err
	}
	p := s.poll(name, stamp)
	var soon <-chan time.Time
	if p.after > stamp {
		// The read under way would miss what lies between. Usually something does.
		if tail, err := s.Tail(ctx, name); err != nil || tail > after {
			return err
		}
		soon = time.After(retryPause)
	}
	select {
	case <-p.done:
		return p.err
	case <-soon:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// poll returns the stream's blocking read, and starts one if none is under way.
func (s *Store) poll(name store.Stream, after int64) *poll {
	st := s.streams[name]
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.poll != nil {
		return st.poll
	}
	p := &poll{after: after, done: make(chan struct{})}
	st.poll = p
	go func() {
		p.err = s.do(s.alive, func(ctx context.Context, c *goredis.Client) error {
			ctx, cancel := context.WithTimeout(ctx, block+s.timeout)
			defer cancel()
			read := &goredis.XReadArgs{Streams: []string{s.keys.stream(name), strconv.FormatInt(after, 10)}, Count: 1, Block: block}
			if err := c.XRead(ctx, read).Err(); !errors.Is(err, goredis.Nil) {
				return err
			}
			return nil
		})
		st.mu.Lock()
		st.poll = nil
		st.mu.Unlock()
		close(p.done)
	}()
	return p
}

// KEYS: a stream, meta. ARGV: the stamp to trim through, the field of the stream's head.
// It trims first, which a full Redis allows.
var trimScript = goredis.NewScript(`
local last = redis.call('XREVRANGE', KEYS[1], ARGV[1], '-', 'COUNT', '1')[1]
if last then
  local stamp = string.match(last[1], '%d+')
  redis.call('XTRIM', KEYS[1], 'MINID', stamp .. '-1')
  redis.call('HSET', KEYS[2], ARGV[2], stamp)
end
return 0`)

// Trim implements [store.Store].
func (s *Store) Trim(ctx context.Context, name store.Stream, through store.Cursor) error {
	stamp, err := store.Place(name, through)
	if err != nil {
		return err
	}
	return s.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		return trimScript.Run(ctx, c, []string{s.keys.stream(name), s.keys.meta}, stamp, s.keys.head(name)).Err()
	})
}
