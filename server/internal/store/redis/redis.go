// Package redis is the shared store: any number of servers on one Redis, be it single, behind Sentinel or a Cluster.
//
// A batch of writes is one call of write.lua. Every write has an id, so it is safe to send again after any failure.
// keys.go names what is stored. No other package knows Redis.
package redis

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/batch"
)

const (
	poolSize = 16
	// A command that fails is sent again for retryFor, and at least once.
	retryFor   = 2 * time.Second
	retryPause = 100 * time.Millisecond
)

// Config says which Redis to use, and how.
type Config struct {
	// URL has one of these forms, with rediss in place of redis for TLS. docs/store.md lists its options.
	//
	//	redis://[USER:PASSWORD@]HOST[:PORT][/DB]
	//	redis+sentinel://[USER:PASSWORD@]HOST[:PORT],.../MASTER[/DB]
	//	redis+cluster://[USER:PASSWORD@]HOST[:PORT],...
	//	unix://[USER:PASSWORD@]/PATH
	URL string
	// Durable makes each write wait until one of Redis's replicas has it, unless Redis is a single server that has none.
	Durable bool
	// Retention, if set, is how many bytes of decisions will be kept. It serves only to warn of a Redis that is too small.
	Retention int64
	// Logger gets the warnings about settings that lose data. Nil discards them.
	Logger *slog.Logger
	// Sweep is how often expired items are deleted. Zero means 30 seconds.
	Sweep time.Duration
}

// Store implements [store.Store].
type Store struct {
	client  goredis.UniversalClient
	address string // for messages
	timeout time.Duration
	acks    int
	keys    keys
	allKeys []any
	streams map[store.Stream]*stream
	clock   clock

	queue, upkeep *batch.Queue // apart, because a full Redis admits or refuses a batch as a whole
	name          string       // with serial, makes up ids
	serial        atomic.Uint64
	confirmed     atomic.Int64 // the newest stamp that is known to be acknowledged

	alive context.Context // ends with Close
	close func() error
}

// quiet stops go-redis from printing to standard error. What matters of it comes back as errors.
var quiet = sync.OnceFunc(logging.Disable)

// Open connects to Redis, checks it, and warns of settings that lose data.
func Open(ctx context.Context, cfg Config) (*Store, error) {
	t, err := parseURL(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL: %w", err)
	}
	quiet()
	alive, end := context.WithCancel(context.Background())
	s := &Store{
		client: goredis.NewUniversalClient(&t.options), address: strings.Join(t.options.Addrs, ","), timeout: t.options.ReadTimeout,
		keys: newKeys(t.prefix), streams: map[store.Stream]*stream{}, clock: clock{started: time.Now()}, name: rand.Text(), alive: alive,
	}
	for _, key := range s.keys.all() {
		s.allKeys = append(s.allKeys, key)
	}
	for _, name := range store.Streams() {
		s.streams[name] = new(stream)
	}
	if err := s.check(ctx, cfg, t); err != nil {
		end()
		_ = s.client.Close()
		return nil, err
	}
	s.queue, s.upkeep = batch.New(s.commit, false), batch.New(s.commit, false)
	stop := store.Sweep(s, cfg.Sweep, s.expired)
	s.close = sync.OnceValue(func() error {
		end()
		err := s.client.Close()
		stop()
		s.queue.Close()
		s.upkeep.Close()
		return err
	})
	return s, nil
}

func (s *Store) check(ctx context.Context, cfg Config, t *target) error {
	found, err := s.settings(ctx)
	if err != nil {
		return fmt.Errorf("%w; check that it is running, and the URL's address, password and scheme", err)
	}
	failsOver := t.options.IsClusterMode || t.options.MasterName != ""
	if found["cluster_enabled"] == "1" && !failsOver {
		_ = s.client.Close()
		t.options.IsClusterMode = true
		s.client = goredis.NewUniversalClient(&t.options)
		return s.check(ctx, cfg, t)
	}
	if found["redis_mode"] == "sentinel" {
		return fmt.Errorf("%s is a Sentinel: use redis+sentinel://%[1]s/MASTER", s.address)
	}
	if err := found.checkVersion(); err != nil {
		return fmt.Errorf("cannot use Redis at %s: %w", s.address, err)
	}
	s.acks = max(t.acks, 0)
	if t.acks < 0 && cfg.Durable && (failsOver || found.number("connected_slaves") > 0) {
		s.acks = 1
	}
	if cfg.Logger != nil {
		for _, warning := range found.warnings(cfg, s.acks) {
			cfg.Logger.Warn(warning)
		}
	}
	var format int64
	err = s.do(ctx, func(ctx context.Context, c *goredis.Client) (err error) {
		if format, err = c.HGet(ctx, s.keys.meta, "format").Int64(); errors.Is(err, goredis.Nil) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return errors.Join(store.CheckFormat(format), s.setClock(ctx))
}

// Close implements [store.Store]. Writes that are under way fail.
func (s *Store) Close() error { return s.close() }

// do runs commands on the server that holds the keys, and again for a short while if they fail in a way that may pass.
func (s *Store) do(ctx context.Context, commands func(context.Context, *goredis.Client) error) error {
	started := time.Now()
	for pause := time.Duration(0); ; pause = min(2*pause+5*time.Millisecond, retryPause) {
		err := s.attempt(ctx, commands)
		switch {
		case err == nil:
			return nil
		case s.alive.Err() != nil:
			return store.ErrClosed
		case ctx.Err() != nil:
			return ctx.Err()
		case goredis.IsOOMError(err):
			return fmt.Errorf("the Redis at %s is full: raise its maxmemory, or keep fewer decisions", s.address)
		case !passing(err), pause > 0 && time.Since(started) > retryFor:
			return fmt.Errorf("using Redis at %s: %w", s.address, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (s *Store) attempt(ctx context.Context, commands func(context.Context, *goredis.Client) error) error {
	cluster, ok := s.client.(*goredis.ClusterClient)
	if !ok {
		return commands(ctx, s.client.(*goredis.Client))
	}
	// The cluster's own routing would send WAIT to any node.
	node, err := cluster.MasterForKey(ctx, s.keys.meta)
	if err == nil {
		err = commands(ctx, node)
	}
	if err != nil {
		cluster.ReloadState(s.alive)
	}
	return err
}

// passing reports whether an error is of the network, a restart or a failover, rather than Redis's last word.
func passing(err error) bool {
	refusal, ok := errors.AsType[goredis.Error](err)
	if !ok {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return !untrusted
	}
	code, _, _ := strings.Cut(refusal.Error(), " ")
	return goredis.IsReadOnlyError(err) ||
		slices.Contains([]string{"LOADING", "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "NOREPLICAS", "UNBLOCKED", "BUSY"}, code)
}

// pipeline sends commands together on one connection, and returns the first error.
func pipeline(ctx context.Context, c *goredis.Client, commands ...goredis.Cmder) error {
	pipe := c.Pipeline()
	if err := pipe.BatchProcess(ctx, commands...); err != nil {
		return err
	}
	_, err := pipe.Exec(ctx)
	return err
}
