package zeroclaw

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sayso-gate/sayso/clients/bridge/internal/link"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	// usualTimeout is ZeroClaw's own, for a request that states none.
	usualTimeout = 120 * time.Second
	maxTimeout   = 24 * time.Hour
	writeTime    = time.Minute
	maxPending   = 64
)

// A chat is one client's connection, and the proxy's own to ZeroClaw.
type chat struct {
	*proxy
	up, down *websocket.Conn
	pings    chan struct{}
	agent    string
	// work counts the checks and the deliveries of reasons that are under way.
	work sync.WaitGroup

	mu           sync.Mutex
	session, cwd string
	greeted      bool // the client has sent its first frame
	pending      map[string]context.CancelFunc
}

// A frame is read as ZeroClaw reads it: keys match exactly, and of two that are equal the last counts.
// One that is not a JSON object is empty.
type frame map[string]json.RawMessage

func (f frame) text(key string) string {
	var text string
	_ = json.Unmarshal(f[key], &text) // Anything but a string counts as missing.
	return text
}

// relay copies the frames that pass, byte for byte, until either side fails.
func relay(ctx context.Context, from, to *websocket.Conn, passes func(frame) bool, passed func(frame)) error {
	for {
		kind, data, err := from.Read(ctx)
		if err != nil {
			return err
		}
		var f frame
		_ = json.Unmarshal(data, &f) // The receiver has its own answer to a malformed frame.
		if !passes(f) {
			continue
		}
		if err := write(ctx, to, kind, data); err != nil {
			return err
		}
		if passed != nil {
			passed(f)
		}
	}
}

func write(ctx context.Context, to *websocket.Conn, kind websocket.MessageType, data []byte) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTime)
	defer cancel()
	return to.Write(ctx, kind, data)
}

// relayPings keeps the client's connection as lively as ZeroClaw keeps ours.
func (c *chat) relayPings(ctx context.Context) {
	for {
		select {
		case <-c.pings:
			ping, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTime)
			_ = c.down.Ping(ping) // A dead connection shows in its read.
			cancel()
		case <-ctx.Done():
			return
		}
	}
}

// fromClient keeps back a client's own answers to tool approvals. Workflow gates share their type, and pass.
func (c *chat) fromClient(f frame) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := !c.greeted
	c.greeted = true
	switch f.text("type") {
	case "connect":
		if first {
			c.cwd = cmp.Or(f.text("cwd"), f.text("workspace_dir"), f.text("workspaceDir"), c.cwd)
		}
	case "approval_response":
		if f.text("kind") != "sop" || f["request_id"] != nil {
			c.Logger.Warn("dropped a client's approval_response: approvers answer in sayso", "session", c.session)
			return false
		}
	}
	return true
}

// sent lets a reason that was typed late ride on the turn that a client's message starts.
func (c *chat) sent(ctx context.Context, f frame) {
	if f.text("type") == "message" {
		c.mu.Lock()
		defer c.mu.Unlock()
		session := c.session
		c.work.Go(func() { c.tellNotes(ctx, session) })
	}
}

func (c *chat) fromGateway(ctx context.Context, f frame) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch f.text("type") {
	case "session_start":
		c.session = c.agent + "/" + f.text("session_id")
	case "done", "aborted":
		for _, withdraw := range c.pending {
			withdraw()
		}
	case "approval_request":
		c.begin(ctx, f)
		return false
	}
	return true
}

// begin starts to answer an approval request. The caller holds mu.
func (c *chat) begin(ctx context.Context, f frame) {
	id := f.text("request_id")
	switch {
	case id == "" || c.pending[id] != nil:
		c.Logger.Warn("ignored an approval_request whose request_id is missing or in use", "session", c.session)
		return
	case len(c.pending) >= maxPending:
		c.respond(ctx, id, "deny")
		return
	}
	call := sayso.Call{Harness: "zeroclaw", SessionID: c.session, ID: id, Tool: f.text("tool"), Cwd: c.cwd, Home: c.Home}
	var summary *string
	if json.Unmarshal(f["arguments_summary"], &summary) != nil {
		summary = nil
	}
	timeout := usualTimeout
	if seconds, err := strconv.ParseFloat(string(f["timeout_secs"]), 64); err == nil && seconds > 0 {
		timeout = time.Duration(min(seconds, maxTimeout.Seconds()) * float64(time.Second))
	}
	check, withdraw := context.WithTimeout(ctx, link.Spare(timeout))
	c.pending[id] = withdraw
	c.work.Go(func() {
		defer withdraw()
		call.Arguments, call.Completeness = arguments(call.Tool, id, summary)
		d := link.Check(check, c.Gate, call, sayso.Options{Final: true})
		c.mu.Lock()
		delete(c.pending, id)
		c.mu.Unlock()
		if !errors.Is(check.Err(), context.Canceled) {
			c.answer(ctx, call, d)
		}
	})
}

// answer never says "always", which would exempt a whole tool from the gate.
func (c *chat) answer(ctx context.Context, call sayso.Call, d sayso.Decision) {
	if d.Verdict == sayso.Allow {
		c.respond(ctx, call.ID, "approve")
	} else {
		c.respond(ctx, call.ID, "deny")
	}
	if d.Err != nil || d.Detail.GetUnrecorded() {
		c.Logger.Warn("denied a call that the gate did not record", "session", call.SessionID, "error", d.Err)
		c.tell(ctx, d.Message)
		return
	}
	c.tellNotes(ctx, call.SessionID)
}

func (c *chat) respond(ctx context.Context, id, decision string) {
	c.send(ctx, map[string]string{"type": "approval_response", "request_id": id, "decision": decision})
}

// tellNotes sends what the gate has kept for a session's model. What cannot be collected stays for the next chance.
func (c *chat) tellNotes(ctx context.Context, session string) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	if notes, err := c.Gate.CollectNotes(ctx, session, nil); err == nil && notes != "" {
		c.tell(ctx, notes)
	}
}

// tell reaches the model when its present round of tools is over. It arrives in the user's role, so it says whose it is.
func (c *chat) tell(ctx context.Context, text string) {
	c.send(ctx, map[string]string{"type": "message", "content": "[From sayso, the approval gate]\n" + text})
}

func (c *chat) send(ctx context.Context, f map[string]string) {
	data, _ := json.Marshal(f)                        // Strings always encode.
	_ = write(ctx, c.up, websocket.MessageText, data) // A failed write closes the connection, which ZeroClaw takes for a deny.
}
