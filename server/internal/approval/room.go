package approval

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	// fullSessions is how many sessions' worth of open approvals one agent may have. The agent names its own sessions,
	// so their cap alone would not hold it.
	fullSessions = 5
	// maxOpenBytes is the size of all open approvals together.
	maxOpenBytes = 256 << 20
)

// census is what is open on all replicas. It comes from the approval stream, so it lags the store by a moment.
type census struct {
	sizes   map[string]int // by approval id
	bytes   int            // the sum of sizes
	byAgent map[string]int
	// drafts are the places held for this replica's approvals until the stream shows them, or their write must have failed.
	drafts map[draft]time.Time
}

// draft names a question, so that a second attempt to open it takes the place of the first.
type draft struct{ agent, question string }

func draftOf(a *saysov1.Approval) draft {
	c := a.GetCall()
	texts := append([]string{c.GetSessionId(), c.GetCwd(), c.GetWorkspace(), c.GetServer(), c.GetTool(), c.GetArguments()}, wire.Parts(a.GetResult())...)
	return draft{ident.Agent(a.GetCaller()), ident.Digest(texts...)}
}

func newCensus() census {
	return census{sizes: map[string]int{}, byAgent: map[string]int{}, drafts: map[draft]time.Time{}}
}

// forget makes ready for a new snapshot.
func (c *census) forget() {
	clear(c.sizes)
	clear(c.byAgent)
	c.bytes = 0
}

// taken returns how many places the agent of a draft has besides that one.
func (c *census) taken(own draft, now time.Time) int {
	count := c.byAgent[own.agent]
	for other, since := range c.drafts {
		if now.Sub(since) > store.Patience {
			delete(c.drafts, other)
		} else if other.agent == own.agent && other != own {
			count++
		}
	}
	return count
}

// note takes in the new state of an approval.
func (c *census) note(a *saysov1.Approval) {
	id, agent := a.GetId(), ident.Agent(a.GetCaller())
	if size, known := c.sizes[id]; known {
		delete(c.sizes, id)
		c.bytes -= size
		if c.byAgent[agent]--; c.byAgent[agent] == 0 {
			delete(c.byAgent, agent)
		}
	}
	if a.GetRevision() == 1 && len(c.drafts) > 0 {
		delete(c.drafts, draftOf(a))
	}
	if isOpen(a) {
		c.sizes[id] = proto.Size(a)
		c.bytes += c.sizes[id]
		c.byAgent[agent]++
	}
}

// makeRoom holds a place for a new approval, or returns a [*Refusal] if its session, its agent or the server has too much open.
func (d *Desk) makeRoom(ctx context.Context, a *saysov1.Approval) error {
	inSession, err := d.cfg.Store.Scan(ctx, sessionIndex(a.GetCaller(), a.GetCall().GetSessionId()), "", d.cfg.MaxPending)
	if err != nil {
		return err
	}
	own, now := draftOf(a), d.cfg.Store.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	ofAgent := d.open.taken(own, now)
	var full string
	switch {
	case len(inSession) >= d.cfg.MaxPending:
		full = fmt.Sprintf("This session already has %d questions waiting for people.", len(inSession))
	case ofAgent/fullSessions >= d.cfg.MaxPending:
		full = fmt.Sprintf("This agent's sessions already have %d questions waiting for people.", ofAgent)
	case d.open.bytes >= maxOpenBytes:
		full = "Too many questions are waiting for people on this server."
	default:
		d.open.drafts[own] = now
		return nil
	}
	return &Refusal{saysov1.DecidedBy_DECIDED_BY_LIMIT, full + " This is not a refusal: carry on with other work, and ask again once some have been answered."}
}
