package approval

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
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
}

func newCensus() census { return census{sizes: map[string]int{}, byAgent: map[string]int{}} }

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
	if isOpen(a) {
		c.sizes[id] = proto.Size(a)
		c.bytes += c.sizes[id]
		c.byAgent[agent]++
	}
}

// checkRoom returns a [*Refusal] if the session, its agent or the server has too much open for one more approval.
func (d *Desk) checkRoom(ctx context.Context, agent *saysov1.Caller, session string) error {
	inSession, err := d.cfg.Store.Scan(ctx, sessionIndex(agent, session), "", d.cfg.MaxPending)
	if err != nil {
		return err
	}
	d.mu.Lock()
	ofAgent, bytes := d.open.byAgent[ident.Agent(agent)], d.open.bytes
	d.mu.Unlock()
	var full string
	switch {
	case len(inSession) >= d.cfg.MaxPending:
		full = fmt.Sprintf("This session already has %d questions waiting for people.", len(inSession))
	case ofAgent/fullSessions >= d.cfg.MaxPending:
		full = fmt.Sprintf("This agent's sessions already have %d questions waiting for people.", ofAgent)
	case bytes >= maxOpenBytes:
		full = "Too many questions are waiting for people on this server."
	default:
		return nil
	}
	return &Refusal{saysov1.DecidedBy_DECIDED_BY_LIMIT, full + " This is not a refusal: carry on with other work, and ask again once some have been answered."}
}
