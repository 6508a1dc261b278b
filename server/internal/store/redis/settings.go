package redis

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	goredis "github.com/redis/go-redis/v9"
)

// settings is what Redis says of itself, in INFO and CONFIG GET. Hosted services and ACLs may withhold either.
type settings map[string]string

func (s *Store) settings(ctx context.Context) (settings, error) {
	found := settings{}
	return found, s.do(ctx, func(ctx context.Context, c *goredis.Client) error {
		if err := c.Ping(ctx).Err(); err != nil {
			return err
		}
		for line := range strings.Lines(c.Info(ctx).Val()) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
			found[name] = value
		}
		found["appendfsync"] = c.ConfigGet(ctx, "appendfsync").Val()["appendfsync"]
		return nil
	})
}

func (s settings) number(name string) int64 {
	number, _ := strconv.ParseInt(s[name], 10, 64)
	return number
}

func (s settings) checkVersion() error {
	var major, minor int
	if _, err := fmt.Sscanf(s["redis_version"], "%d.%d", &major, &minor); err == nil && (major < 6 || major == 6 && minor < 2) {
		return fmt.Errorf("it is version %s, and sayso needs 6.2 or later", s["redis_version"])
	}
	return nil
}

// warnings says how these settings can lose data, and what to set instead.
func (s settings) warnings(cfg Config, acks int) []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	switch fsync := s["appendfsync"]; {
	case s["aof_enabled"] == "0":
		warn("Redis has appendonly off, so a restart loses every decision, approval and token since its last snapshot: set appendonly yes")
	case fsync == "":
		warn("Redis does not show its settings to this user: check that appendonly is yes, appendfsync is always and maxmemory-policy is noeviction")
	case fsync != "always":
		warn("Redis has appendfsync %s, so a crash of its machine loses the newest decisions and answers: set appendfsync always", fsync)
	}
	if policy := s["maxmemory_policy"]; strings.HasPrefix(policy, "allkeys") {
		warn("Redis has maxmemory-policy %s, so it may drop the whole record, or all tokens, when it is full: set maxmemory-policy noeviction", policy)
	}
	if limit := s.number("maxmemory"); limit > 0 && limit < 2*cfg.Retention {
		warn("Redis has maxmemory %d, which is less than twice the %d bytes of decisions to keep, and every call is denied while it is full: raise it, or keep less", limit, cfg.Retention)
	}
	switch replicas := s.number("connected_slaves"); {
	case acks == 0 && replicas > 0:
		warn("sayso does not wait for Redis's replicas, so a failover loses the newest decisions and answers: start it with --durable")
	case s["connected_slaves"] != "" && replicas < int64(acks):
		warn("Redis has %d replicas and each write waits for %d, so every call is denied until it has them: add a replica, or put acks=0 in the URL", replicas, acks)
	}
	return warnings
}
