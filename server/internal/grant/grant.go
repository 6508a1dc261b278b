// Package grant keeps standing yeses, and decides which calls they cover.
//
// A grant settles only the rules that it was given for, and only while the people who gave it are
// enough for those rules. It is consulted after the rules have asked, so it never beats a deny.
package grant

import (
	"context"
	"slices"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// SessionLifetime is how long a session's facts and grants outlast their last change. Most sessions are never closed.
const SessionLifetime = 7 * 24 * time.Hour

// Index lists every grant.
const Index = "grants"

// Grant is a grant as it was read.
type Grant struct {
	*saysov1.Grant
	// Subject is the call that it was given on.
	Subject Subject
	version int64
}

// Key returns the key of a grant.
func Key(id string) string { return "grant/" + id }

func agentIndex(agent *saysov1.Caller) string { return "grants/" + ident.Agent(agent) }

// Decode reads a stored grant.
func Decode(item store.Item) (*Grant, error) {
	g := &Grant{Grant: &saysov1.Grant{}, version: item.Version}
	return g, store.Decode(item, &g.Subject, g.Grant)
}

// Of returns an agent's grants that are in force.
func Of(ctx context.Context, s store.Store, agent *saysov1.Caller) ([]*Grant, error) {
	var grants []*Grant
	err := store.Each(ctx, s, agentIndex(agent), func(item store.Item) error {
		g, err := Decode(item)
		if err == nil && g.InForce(s.Now()) {
			grants = append(grants, g)
		}
		return err
	})
	return grants, err
}

// Workspace returns the folder that a grant for this call holds in.
func Workspace(call *saysov1.ToolCall) string {
	if call.GetWorkspace() != "" {
		return call.GetWorkspace()
	}
	return call.GetCwd()
}

// Cover returns the grants that between them settle every need of a call, or nil if they do not.
func Cover(grants []*Grant, s Subject, call *saysov1.ToolCall) []*Grant {
	var used []*Grant
	for _, need := range s.Needs {
		at := slices.IndexFunc(grants, func(g *Grant) bool { return g.holdsFor(call) && g.settles(s, need) })
		if at < 0 {
			return nil
		}
		if !slices.Contains(used, grants[at]) {
			used = append(used, grants[at])
		}
	}
	return used
}

// InForce reports whether the grant's time has not run out.
func (g *Grant) InForce(now time.Time) bool {
	return g.GetUntil() == nil || now.Before(g.GetUntil().AsTime())
}

func (g *Grant) holdsFor(call *saysov1.ToolCall) bool {
	return g.GetWorkspace() == Workspace(call) && (g.GetSessionId() == "" || g.GetSessionId() == call.GetSessionId())
}

func (g *Grant) settles(s Subject, need Need) bool {
	wide := g.GetWidth() == saysov1.GrantWidth_GRANT_WIDTH_PATTERN && need.Pattern != ""
	given := func(n Need) bool {
		return n.Rule == need.Rule && (g.Subject.Exact == s.Exact || wide && n.Pattern == need.Pattern)
	}
	return slices.ContainsFunc(g.Subject.Needs, given) && need.MetBy(g.GetGrantedBy(), g.GetAgent())
}

// Put returns the put that stores the grant as it now stands. It conflicts with a revocation.
func (g *Grant) Put(now time.Time) store.Put {
	put := store.Put{
		Key: Key(g.GetId()), Version: g.version, Value: store.Encode(g.Subject, g.Grant),
		Indexes: []string{Index, agentIndex(g.GetAgent())},
	}
	switch {
	case g.GetUntil() != nil:
		put.Expires = g.GetUntil().AsTime()
	case g.GetSessionId() != "":
		put.Expires = now.Add(SessionLifetime)
	}
	return put
}

// Delete returns the put that ends the grant.
func (g *Grant) Delete() store.Put { return store.Put{Key: Key(g.GetId()), Version: g.version} }
