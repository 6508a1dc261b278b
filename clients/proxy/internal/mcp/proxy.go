// Package mcp stands between an MCP client and a server. Tool calls and their results go by way of the gate,
// and every other message passes as it is.
package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	methodCall      = "tools/call"
	methodCancelled = "notifications/cancelled"
	methodProgress  = "notifications/progress"

	maxOpen      = 1000      // requests without an answer
	maxOpenBytes = 128 << 20 // and their size
	// grace is how long checks may go on once one side has left. Those that take longer are waiting for a person.
	grace = 3 * time.Second
)

// Config says what to connect.
type Config struct {
	Gate   *sayso.Client
	Server rpc.Peer
	// In and Out are the client's side. Log takes what the server prints that is no message.
	In       io.Reader
	Out, Log io.Writer
	// Call returns a call with all but its id, tool and arguments.
	Call func(arguments rawjson.Value) sayso.Call
	// Wait is how long a check waits for a person. Zero leaves it to [waiting.Limit].
	Wait time.Duration
}

type proxy struct {
	Config
	client *rpc.Writer

	unsent    sync.WaitGroup // calls that may yet go to the server
	exchanges sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	open      map[string]*request // by id
	openBytes int
	meters    map[string]*meter // by progress token
	tasks     recent[sayso.Call]
	rounds    recent[string] // the request ids of calls that the server wants sent again, by fingerprint
}

// A request is one of the client's that has no answer yet. All are kept, so that no response can pass for another's.
type request struct {
	rpc.Message
	sent bool // the server has it

	// Only a request whose answer is judged has these.
	cancel context.CancelCauseFunc
	answer chan answer
}

// An answer is the server's response, or why it cannot be read.
type answer struct {
	rpc.Message
	err error
}

// cancelled is the cause that ends a request which the client has cancelled.
type cancelled struct{ notice rawjson.Value }

func (cancelled) Error() string { return "the client cancelled the request" }

// Run passes messages until the server has ended, which it is told to when the client has.
func Run(ctx context.Context, cfg Config) {
	p := &proxy{Config: cfg, client: rpc.NewWriter(cfg.Out), open: map[string]*request{}, meters: map[string]*meter{}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sending, stopSending := context.WithCancel(ctx)
	defer stopSending()
	go func() {
		for m, fault := range rpc.Read(p.In) {
			if fault != nil {
				p.client.Send(fault.Answer(m))
			} else {
				p.fromClient(ctx, sending, m)
			}
		}
		defer time.AfterFunc(grace, stopSending).Stop()
		p.unsent.Wait()
		p.Server.Finish()
	}()
	for m, fault := range rpc.Read(p.Server) {
		if fault != nil {
			p.serverFault(m, fault)
		} else {
			p.fromServer(m)
		}
	}
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	stopSending()
	p.failSent(errServerEnded)
	defer time.AfterFunc(grace, stop).Stop()
	p.exchanges.Wait()
}

var errServerEnded = errors.New("the MCP server ended before it answered")

func (p *proxy) fromClient(ctx, sending context.Context, m rpc.Message) {
	switch {
	case strings.EqualFold(m.Method, methodCall) && (m.Method != methodCall || m.ID == nil):
		p.client.Send(rpc.Failure(m.ID, rpc.CodeInvalid, "sayso did not pass this message on: a tool call needs an id and the method "+methodCall))
	case m.Method == methodCancelled:
		p.cancel(m)
	case !m.IsRequest():
		p.Server.Send(m.Raw)
	case m.Method == methodCall || m.Method == "tasks/result" || m.Method == "tasks/get":
		ctx, cancel := context.WithCancelCause(ctx)
		r := &request{Message: m, cancel: cancel, answer: make(chan answer, 1)}
		if p.admit(r) {
			go p.exchange(ctx, sending, r)
		}
	case p.admit(&request{Message: m, sent: true}):
		p.Server.Send(m.Raw)
	}
}

// admit opens a request, or answers why it cannot.
func (p *proxy) admit(r *request) bool {
	key, refusal := rpc.Key(r.ID), ""
	p.mu.Lock()
	switch {
	case p.closed:
		refusal = "the MCP server has ended"
	case p.open[key] != nil:
		refusal = "another request has its id"
	case len(p.open) >= maxOpen || p.openBytes+len(r.Raw) > maxOpenBytes:
		refusal = "too many requests are waiting for an answer"
	default:
		p.open[key], p.openBytes = r, p.openBytes+len(r.Raw)
		if r.answer != nil {
			p.unsent.Add(1)
			p.exchanges.Add(1)
		}
	}
	p.mu.Unlock()
	if refusal != "" {
		p.client.Send(rpc.Failure(r.ID, rpc.CodeInvalid, "sayso did not pass this message on: "+refusal))
	}
	return refusal == ""
}

func (p *proxy) forget(r *request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if key := rpc.Key(r.ID); p.open[key] == r {
		delete(p.open, key)
		p.openBytes -= len(r.Raw)
	}
}

func (p *proxy) cancel(notice rpc.Message) {
	p.mu.Lock()
	r := p.open[rpc.Key(notice.Params.Object()["requestId"])]
	p.mu.Unlock()
	switch {
	case r == nil:
		p.Server.Send(notice.Raw)
	case r.cancel != nil:
		r.cancel(cancelled{notice.Raw}) // Its exchange knows whether the server must be told.
	default:
		p.forget(r)
		p.Server.Send(notice.Raw)
	}
}

func (p *proxy) fromServer(m rpc.Message) {
	switch {
	case m.Method == methodProgress:
		p.passProgress(m)
	case m.Method != "" || m.ID == nil && m.Result == nil:
		p.client.Send(m.Raw)
	default:
		p.deliver(m.ID, answer{Message: m})
	}
}

// deliver hands on the first answer to a request that the server was sent. Any other could be an unchecked result.
func (p *proxy) deliver(id rawjson.Value, a answer) {
	p.mu.Lock()
	r := p.open[rpc.Key(id)]
	expected := r != nil && r.sent
	if expected {
		r.sent = false
	}
	p.mu.Unlock()
	switch {
	case !expected:
	case r.answer != nil:
		r.answer <- a
	case a.err != nil:
		p.forget(r)
		p.client.Send(rpc.Failure(r.ID, rpc.CodeInternal, a.err.Error()))
	default:
		p.forget(r)
		p.client.Send(a.Raw)
	}
}

func (p *proxy) serverFault(m rpc.Message, fault *rpc.Fault) {
	err := fmt.Errorf("sayso cannot read the MCP server's answer: %w", fault.Err)
	switch {
	case m.ID != nil && m.Result == nil && m.Error == nil && m.Method != "":
		p.Server.Send(fault.Answer(m))
	case m.ID != nil:
		p.deliver(m.ID, answer{err: err})
	case fault.Line == nil || fault.Code == rpc.CodeParse && fault.Line[0] == '{' && bytes.Contains(fault.Line, []byte(`"jsonrpc"`)):
		p.failSent(err) // Whose answer it was cannot be known, and none of them may hang.
	default:
		fmt.Fprintf(p.Log, "sayso: the MCP server printed a line that is no message: %.200q\n", fault.Line)
	}
}

// failSent answers every request that the server has.
func (p *proxy) failSent(err error) {
	var ids []rawjson.Value
	p.mu.Lock()
	for _, r := range p.open {
		ids = append(ids, r.ID)
	}
	p.mu.Unlock()
	for _, id := range ids {
		p.deliver(id, answer{err: err})
	}
}
