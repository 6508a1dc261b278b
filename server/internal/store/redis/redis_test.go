package redis_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
	"github.com/sayso-gate/sayso/server/internal/store/storetest"
)

var prefixes atomic.Int64

// fresh returns the URL of an empty store on a server. Its timeout suits a busy machine.
func fresh(url string) string {
	address, options, _ := strings.Cut(url, "?")
	return fmt.Sprintf("%s?prefix=p%d&timeout=1m&%s", address, prefixes.Add(1), options)
}

func open(tb testing.TB, cfg redis.Config) *redis.Store {
	tb.Helper()
	s, err := redis.Open(tb.Context(), cfg)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func conform(t *testing.T, url string) {
	storetest.Run(t, func(t *testing.T) func() (store.Store, error) {
		cfg := redis.Config{URL: fresh(url), Durable: true, Sweep: storetest.Sweep}
		return func() (store.Store, error) { return redis.Open(t.Context(), cfg) }
	})
}

func entry(text string) store.Write {
	return store.Write{Appends: []store.Append{{Stream: store.Decisions, Data: []byte(text)}}}
}

// eventually writes until the store is back. The id makes that safe.
func eventually(t *testing.T, s store.Store, text string) {
	t.Helper()
	w := entry(text)
	w.ID = text
	testenv.Eventually(t, "a write to succeed", func() bool {
		_, err := s.Write(t.Context(), w)
		return err == nil
	})
}

func wantStream(t *testing.T, s store.Store, want string) {
	t.Helper()
	entries, err := s.Read(t.Context(), store.Range{Stream: store.Decisions, Limit: 100})
	var texts []string
	for _, e := range entries {
		texts = append(texts, string(e.Data))
	}
	if got := strings.Join(texts, " "); err != nil || got != want {
		t.Errorf("the stream holds %q (%v), want %q", got, err, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestSingle(t *testing.T) {
	t.Parallel()
	conform(t, redistest.Start(t).URL)
}

func TestSentinel(t *testing.T) {
	t.Parallel()
	group := redistest.StartSentinel(t)
	conform(t, group.URL)
	s := open(t, redis.Config{URL: group.URL, Durable: true})
	eventually(t, s, "before")
	group.Failover()
	eventually(t, s, "after")
	wantStream(t, s, "before after")
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := redistest.StartCluster(t)
	storetest.Run(t, func(t *testing.T) func() (store.Store, error) {
		cfg := redis.Config{URL: fresh(cluster.URL), Sweep: storetest.Sweep}
		return func() (store.Store, error) { return redis.Open(t.Context(), cfg) }
	})

	// A plain URL of either node will do, and the store follows its slot when that moves.
	s := open(t, redis.Config{URL: cluster.Nodes[1].URL})
	eventually(t, s, "before")
	slot := cluster.Nodes[0].Do("cluster", "keyslot", "{sayso}").(int64)
	from, to := cluster.Nodes[slot/8192], cluster.Nodes[1-slot/8192]
	to.Do("cluster", "setslot", slot, "importing", from.Do("cluster", "myid"))
	from.Do("cluster", "setslot", slot, "migrating", to.Do("cluster", "myid"))
	host, port, _ := strings.Cut(to.Addr, ":")
	from.Do(append([]any{"migrate", host, port, "", 0, 60_000, "keys"}, from.Do("cluster", "getkeysinslot", slot, 1000).([]any)...)...)
	to.Do("cluster", "setslot", slot, "node", to.Do("cluster", "myid"))
	from.Do("cluster", "setslot", slot, "node", to.Do("cluster", "myid"))
	eventually(t, s, "after")
	wantStream(t, s, "before after")
}

func TestRecoversFromARestart(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "yes", "--appendfsync", "always")
	s := open(t, redis.Config{URL: server.URL})
	eventually(t, s, "before")
	server.Kill()
	wantError(t, s.Ping(t.Context()), server.Addr)
	server.Restart()
	eventually(t, s, "before")
	eventually(t, s, "after")
	wantStream(t, s, "before after")
}

func TestDurableWritesAndReadsWaitForAReplica(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, redis.Config{URL: server.URL + "?acks=1&timeout=1s"})
	// The write is applied, fails for want of a replica, and is sent again several times.
	w := entry("unsafe")
	w.ID = "id"
	if _, err := s.Write(t.Context(), w); err == nil {
		t.Error("the write did not wait")
	}
	wantStream(t, open(t, redis.Config{URL: server.URL}), "unsafe")
	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if entries, err := s.Read(brief, store.Range{Stream: store.Decisions, Limit: 1}); err == nil {
		t.Errorf("read %v, which no replica has", entries)
	}
	if receipt, err := s.Written(t.Context(), "id"); err == nil {
		t.Errorf("got the receipt %+v, which no replica has", receipt)
	}
	host, port, _ := strings.Cut(server.Addr, ":")
	redistest.Start(t, "--replicaof", host, port)
	eventually(t, s, "safe")
	wantStream(t, s, "unsafe safe")
}

func TestAFullRedisRefusesCallsButNotRetention(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, redis.Config{URL: fresh(server.URL)})
	eventually(t, s, "old")
	server.Do("config", "set", "maxmemory", "1")
	w := entry("refused")
	w.Puts = []store.Put{{Key: "absent", Version: store.Any}}
	_, err := s.Write(t.Context(), w)
	wantError(t, err, "is full")
	wantError(t, s.Ping(t.Context()), "is full")
	wantStream(t, s, "old")
	if _, err := s.Write(t.Context(), store.Write{Upkeep: true, Puts: []store.Put{{Key: "floor", Value: []byte("1")}}}); err != nil {
		t.Error(err)
	}
	if err := s.Trim(t.Context(), store.Decisions, store.CursorAt(s.Now().Add(time.Hour))); err != nil {
		t.Error(err)
	}
	server.Do("config", "set", "maxmemory", "0")
	eventually(t, s, "new")
	wantStream(t, s, "new")
}

func TestOldReceiptsAreDropped(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s := open(t, redis.Config{URL: server.URL})
	for _, id := range []string{"a", "b", "c"} {
		server.Do("hset", "{sayso}:meta", "generation", s.Now().Add(-2*store.ReceiptLifetime).UnixMicro())
		eventually(t, s, id)
	}
	eventually(t, s, "d")
	for id, want := range map[string]bool{"a": false, "b": false, "c": true, "d": true} {
		if receipt, err := s.Written(t.Context(), id); err != nil || receipt.Repeated != want {
			t.Errorf("%s: %+v, %v", id, receipt, err)
		}
	}
}

func TestRefusesANewerFormat(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	running := open(t, redis.Config{URL: server.URL})
	server.Do("hset", "{sayso}:meta", "format", store.Format+1)
	wantError(t, running.Ping(t.Context()), "upgrade sayso")
	_, err := redis.Open(t.Context(), redis.Config{URL: server.URL})
	wantError(t, err, "upgrade sayso")
}

func TestWarnsOfSettingsThatLoseData(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"--appendonly no":                       "appendonly off",
		"--appendonly yes":                      "appendfsync everysec",
		"--appendonly yes --appendfsync always": "",
		"--appendonly yes --appendfsync always --maxmemory-policy allkeys-lru": "allkeys-lru",
		"--appendonly yes --appendfsync always --maxmemory 100mb":              "less than twice",
	} {
		var log bytes.Buffer
		open(t, redis.Config{URL: redistest.Start(t, strings.Fields(args)...).URL, Retention: 64 << 20, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		if got := log.String(); !strings.Contains(got, want) || strings.Count(got, "\n") != min(len(want), 1) {
			t.Errorf("%s: want one warning with %q, got:\n%s", args, want, got)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, fsync := range []string{"everysec", "always"} {
		b.Run("appendfsync="+fsync, func(b *testing.B) {
			server := redistest.Start(b, "--appendonly", "yes", "--appendfsync", fsync, "--auto-aof-rewrite-percentage", "0")
			storetest.Bench(b, func(b *testing.B) store.Store { return open(b, redis.Config{URL: fresh(server.URL)}) }, func() time.Duration {
				user, _ := strconv.ParseFloat(server.Info("used_cpu_user"), 64)
				system, _ := strconv.ParseFloat(server.Info("used_cpu_sys"), 64)
				return time.Duration((user + system) * float64(time.Second))
			})
		})
	}
}
