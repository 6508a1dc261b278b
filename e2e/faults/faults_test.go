//go:build e2e

package faults

import (
	"flag"
	"fmt"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

var (
	long = flag.Bool("long", false, "run at full length")
	seed = flag.Uint64("seed", 1, "what picks the calls, the answers and the faults")
)

func redisArgs(durable bool) []string {
	if durable {
		return []string{"--appendonly", "yes", "--appendfsync", "always"}
	}
	return []string{"--appendonly", "yes", "--appendfsync", "everysec"}
}

// singleRedis is three replicas, each with a link of its own to one Redis.
func singleRedis(t *testing.T, durable bool) *world {
	redis := redistest.Start(t, redisArgs(durable)...)
	var links []link
	var urls []string
	for range 3 {
		l := newLink(t, redis.Addr)
		links, urls = append(links, l), append(urls, "redis://"+l.Listen)
	}
	w := newWorld(t, durable, urls...)
	w.faults["link to Redis cut"] = func(d time.Duration) { pick(w, links).cut(d) }
	w.faults["link to Redis slow"] = func(d time.Duration) { pick(w, links).slow(d) }
	w.faults["replies from Redis lost"] = func(d time.Duration) { pick(w, links).dropReplies(d) }
	w.faults["Redis full"] = func(d time.Duration) { w.fill(redis, d) }
	w.faults["kill -9 of Redis and a replica"] = func(d time.Duration) {
		replica := pick(w, w.replicas)
		redis.Kill()
		pause(t.Context(), d/2)
		replica.Kill()
		pause(t.Context(), d/2)
		redis.Restart()
		replica.Restart()
	}
	return w
}

// sentinelRedis is three replicas on a Redis that has a replica of its own, and a Sentinel.
func sentinelRedis(t *testing.T, durable bool) *world {
	group := redistest.StartSentinel(t, redisArgs(durable)...)
	w := newWorld(t, durable, group.URL, group.URL, group.URL)
	// The worst failover: the master goes on taking writes that its replica never gets, and then dies.
	w.faults["failover to a replica that is behind"] = func(d time.Duration) {
		master, replica := group.Roles()
		replica.Do("config", "set", "masterauth", "wrong")
		before := master.Info("master_repl_offset")
		master.Do("client", "kill", "type", "replica")
		pause(t.Context(), d)
		testenv.Eventually(t, "the master to get ahead", func() bool { return master.Info("master_repl_offset") != before })
		master.Kill()
		replica.Do("config", "set", "masterauth", "")
		group.Failover()
	}
	w.faults["kill -9 of Redis's replica"] = func(d time.Duration) {
		_, replica := group.Roles()
		replica.Kill()
		pause(t.Context(), d)
		replica.Restart()
		group.Settle()
	}
	return w
}

// embedded is one server on the embedded store.
func embedded(t *testing.T, durable bool) *world {
	w := newWorld(t, durable, "")
	if prlimit, err := exec.LookPath("prlimit"); err == nil {
		limitFiles := func(size string) {
			ok(t, exec.Command(prlimit, "--pid", strconv.Itoa(w.replicas[0].PID()), "--fsize="+size+":").Run())
		}
		w.faults["disk full"] = func(d time.Duration) {
			limitFiles("1")
			pause(t.Context(), d)
			limitFiles("unlimited")
		}
	}
	return w
}

func (w *world) fill(redis *redistest.Server, d time.Duration) {
	redis.Do("config", "set", "maxmemory", "1")
	pause(w.t.Context(), d)
	redis.Do("config", "set", "maxmemory", "0")
}

// The long run is several runs, each with a seed of its own, so that a failure is quick to try again.
func TestInvariantsHold(t *testing.T) {
	for _, c := range []struct {
		name    string
		build   func(*testing.T, bool) *world
		durable bool
		runs    uint64
		each    goal
	}{
		{"redis", singleRedis, true, 3, goal{25_000, 1300, 25}},
		{"sentinel", sentinelRedis, true, 2, goal{13_000, 700, 13}},
		{"embedded", embedded, false, 1, goal{10_000, 500, 12}},
	} {
		if !*long {
			c.runs, c.each = 1, goal{}
		}
		for run := range c.runs {
			t.Run(fmt.Sprint(c.name, "-", *seed+run), func(t *testing.T) {
				if !*long {
					t.Parallel()
				}
				if v := c.build(t, c.durable).run(*seed+run, c.each); len(v) > 0 {
					t.Error("invariants were broken")
				}
			})
		}
	}
}

// With appendfsync everysec and no wait for a replica, a failover loses writes. The log says which promises go with them.
func TestWhatTheFasterSettingsLose(t *testing.T) {
	if !*long {
		t.Skip("it only reports; run `make faults`")
	}
	t.Run("redis", func(t *testing.T) {
		// Redis hands each write to the operating system before it replies, so only a crash of the machine loses any.
		if v := singleRedis(t, false).run(*seed, goal{}); len(v[justified]) > 0 {
			t.Error("a call was allowed without a cause")
		}
	})
	t.Run("sentinel", func(t *testing.T) {
		if v := sentinelRedis(t, false).run(*seed, goal{faults: 12}); len(v[once]) == 0 {
			t.Error("the failovers lost nothing, so they do not put the durable settings to the test")
		}
	})
}
