package gate

import (
	"context"
	"sync"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/note"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// facts is what a turn knows from the store. Its write checks all three, so they may come from a stale cache:
// an ordinary call then costs one round trip, and one that guessed wrong reads them and takes another turn.
type facts struct {
	session session
	notes   note.Box
	pause   pause
}

// pause lets a person's own agents through for a while.
type pause struct {
	key     string
	version int64
	// Until ends an admin's pause, which lifts every rule, and QuestionsUntil an approver's.
	Until          time.Time `json:"until,omitzero"`
	QuestionsUntil time.Time `json:"questions_until,omitzero"`
}

func pauseKey(user string) string { return "pause/" + ident.Digest(user) }

// factKeys returns the keys of an agent's facts. A key is empty where there can be no such fact.
func (g *Gate) factKeys(agent *saysov1.Caller, sessionID string) [3]string {
	keys := [3]string{1: note.Key(agent)}
	if sessionID != "" {
		keys[0] = sessionKey(agent, sessionID)
	}
	if agent.GetUser() != "" && !g.cfg.NoPause {
		keys[2] = pauseKey(agent.GetUser())
	}
	return keys
}

// loadFacts returns the facts as last seen, taking those never seen to be absent, or, if fresh is set, as they are.
func (g *Gate) loadFacts(ctx context.Context, agent *saysov1.Caller, sessionID string, fresh bool) (facts, error) {
	keys := g.factKeys(agent, sessionID)
	f := facts{session: session{key: keys[0]}, notes: note.Box{Key: keys[1]}, pause: pause{key: keys[2]}}
	if !fresh {
		g.cache.fill(&f)
		return f, nil
	}
	// An empty key reads as absent.
	items, err := g.cfg.Store.Get(ctx, keys[:]...)
	if err != nil {
		return f, err
	}
	f.session.version, f.notes.Version, f.pause.version = items[0].Version, items[1].Version, items[2].Version
	for i, target := range []any{&f.session, &f.notes, &f.pause} {
		if err := store.Decode(items[i], target, nil); err != nil {
			return f, err
		}
	}
	g.cache.keep(f)
	return f, nil
}

// write adds the facts to w: as puts where they changed, and otherwise as checks.
func (f *facts) write(w *store.Write, now time.Time) {
	f.session.write(w, now)
	f.notes.Write(w, now)
	if f.pause.key != "" {
		w.Checks = append(w.Checks, store.Check{Key: f.pause.key, Version: f.pause.version})
	}
}

// committed notes in the cache what a write has changed.
func (g *Gate) committed(f facts, version int64) {
	if f.session.changed || f.notes.Changed() {
		if f.session.changed {
			f.session.version, f.session.changed = version, false
		}
		f.notes = f.notes.Committed(version)
		g.cache.keep(f)
	}
}

// factCache holds facts by key, in two generations. When the young one is full the old one is dropped.
type factCache struct {
	mu         sync.RWMutex
	young, old map[string]any
	bytes      int // roughly, in young
}

const generationBytes = 8 << 20

func (c *factCache) fill(f *facts) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	lookUp(c, f.session.key, &f.session)
	lookUp(c, f.notes.Key, &f.notes)
	lookUp(c, f.pause.key, &f.pause)
}

func lookUp[T any](c *factCache, key string, target *T) {
	if v, ok := c.young[key].(T); ok {
		*target = v
	} else if v, ok := c.old[key].(T); ok {
		*target = v
	}
}

func (c *factCache) keep(f facts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.bytes > generationBytes {
		c.young, c.old, c.bytes = map[string]any{}, c.young, 0
	}
	c.young[f.notes.Key] = f.notes
	if f.session.key != "" {
		c.young[f.session.key] = f.session
	}
	if f.pause.key != "" {
		c.young[f.pause.key] = f.pause
	}
	c.bytes += 1024 + 128*(len(f.session.Counts)+len(f.session.Refused)+len(f.session.Prompts))
	for _, n := range f.notes.Notes {
		c.bytes += len(n.Text)
	}
}
