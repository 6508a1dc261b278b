package redis

import (
	"context"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, keys ...string) ([]store.Item, error) {
	items := make([]store.Item, len(keys))
	if len(keys) == 0 {
		return items, nil
	}
	var values []any
	err := s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
		values, err = c.HMGet(ctx, s.keys.items, keys...).Result()
		return err
	})
	for i := 0; i < len(values) && err == nil; i++ {
		items[i].Key = keys[i]
		if stored, present := values[i].(string); present {
			items[i], err = item(keys[i], stored)
		}
	}
	return items, err
}

func item(key, stored string) (store.Item, error) {
	version, value, err := splitStamp(stored)
	return store.Item{Key: key, Version: version, Value: []byte(value)}, err
}

// KEYS: a sorted set, and a hash of items. ARGV: the command that ranges over the set, its bounds, the most to return,
// and where in a member its key starts. Returns each key and its value.
var listScript = goredis.NewScript(`
local found = {}
for _, member in ipairs(redis.call(ARGV[1], KEYS[1], ARGV[2], ARGV[3], 'LIMIT', '0', ARGV[4])) do
  local key = string.sub(member, ARGV[5])
  local value = redis.call('HGET', KEYS[2], key)
  if value then
    found[#found + 1] = key
    found[#found + 1] = value
  end
end
return found`)

func (s *Store) list(ctx context.Context, set, hash string, args ...any) ([]store.Item, error) {
	var found []string
	err := s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
		found, err = listScript.Run(ctx, c, []string{set, hash}, args...).StringSlice()
		return err
	})
	var items []store.Item
	for ; len(found) >= 2 && err == nil; found = found[2:] {
		var next store.Item
		next, err = item(found[0], found[1])
		items = append(items, next)
	}
	return items, err
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, index, after string, limit int) ([]store.Item, error) {
	return s.list(ctx, s.keys.listings, s.keys.items, "ZRANGEBYLEX", "("+index+"\x00"+after, "("+index+"\x01", max(limit, 0), len(index)+2)
}

// Due implements [store.Store].
func (s *Store) Due(ctx context.Context, limit int) ([]store.Item, error) {
	return s.list(ctx, s.keys.due, s.keys.items, "ZRANGEBYSCORE", "-inf", s.Now().UnixMicro(), max(limit, 0), 1)
}

// expired lists expired items, without their values. As it runs regularly, it also keeps an idle replica's clock right.
func (s *Store) expired(ctx context.Context, limit int) ([]store.Item, error) {
	if err := s.setClock(ctx); err != nil {
		return nil, err
	}
	return s.list(ctx, s.keys.expires, s.keys.versions, "ZRANGEBYSCORE", "-inf", s.Now().UnixMicro(), limit, 1)
}

// KEYS: versions, items, due, expires. ARGV: a cursor of HSCAN.
// Returns the next cursor, and for each item its key and what the four keys hold of it.
var dumpScript = goredis.NewScript(`
local page = redis.call('HSCAN', KEYS[1], ARGV[1], 'COUNT', '100')
local found = { page[1] }
for i = 1, #page[2], 2 do
  local key = page[2][i]
  for _, value in ipairs({ key, page[2][i + 1], redis.call('HGET', KEYS[2], key) or '',
    redis.call('ZSCORE', KEYS[3], key) or '', redis.call('ZSCORE', KEYS[4], key) or '' }) do
    found[#found + 1] = value
  end
end
return found`)

// Dump implements [store.Store].
func (s *Store) Dump(ctx context.Context, visit func(store.Put) error) error {
	for cursor := "0"; ; {
		var found []string
		err := s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
			found, err = dumpScript.Run(ctx, c, []string{s.keys.versions, s.keys.items, s.keys.due, s.keys.expires}, cursor).StringSlice()
			return err
		})
		if err != nil {
			return err
		}
		for cursor, found = found[0], found[1:]; len(found) >= 5; found = found[5:] {
			dumped, err := item(found[0], found[2])
			if err != nil {
				return err
			}
			put := store.Put{Key: dumped.Key, Version: store.Any, Value: dumped.Value, Due: scoreTime(found[3]), Expires: scoreTime(found[4])}
			put.Indexes = append(put.Indexes, strings.Split(found[1], "\x00")[1:]...)
			if err := visit(put); err != nil {
				return err
			}
		}
		if cursor == "0" {
			return nil
		}
	}
}

func scoreTime(score string) time.Time {
	micros, err := strconv.ParseFloat(score, 64)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMicro(int64(micros))
}
