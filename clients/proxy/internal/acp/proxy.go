// Package acp stands between an editor and an agent that speak the Agent Client Protocol. The gate answers the agent's
// requests for permission, and is shown the results that the agent reports. Every other message passes as it is.
package acp

import (
	"cmp"
	"context"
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
	methodPermission = "session/request_permission"
	methodUpdate     = "session/update"
	methodCancel     = "$/cancel_request"

	// patience bounds each request to the gate that no person answers.
	patience = 10 * time.Second
)

// Config says what to connect.
type Config struct {
	Gate  *sayso.Client
	Agent rpc.Peer
	// In and Out are the editor's side. Log takes what the agent prints that is no message.
	In       io.Reader
	Out, Log io.Writer
	// Prompt puts a question that names no approvers to the editor too.
	Prompt bool
}

type proxy struct {
	Config
	editor    *rpc.Writer
	reports   chan func() // results on their way to the gate, in order
	answering sync.WaitGroup

	mu        sync.Mutex
	agentName string
	opening   map[string]rpc.Message // the editor's requests whose answers are read, by id
	sessions  map[string]*session
	questions map[string]*question // by id
	settled   map[string]bool      // the ids of questions that ended while the editor showed them
}

// Run passes messages until the agent has ended, which it is told to when the editor has.
func Run(ctx context.Context, cfg Config) {
	p := &proxy{
		Config: cfg, editor: rpc.NewWriter(cfg.Out), reports: make(chan func(), 16),
		opening: map[string]rpc.Message{}, sessions: map[string]*session{}, questions: map[string]*question{}, settled: map[string]bool{},
	}
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReporting()
	go p.report(reporting)
	asking, stopAsking := context.WithCancel(ctx)
	defer stopAsking()
	go func() {
		for m, fault := range rpc.Read(p.In) {
			if fault != nil {
				p.refuse(m, fault, p.editor.Send, p.fromEditor)
			} else {
				p.fromEditor(m)
			}
		}
		stopAsking()
		p.Agent.Finish()
	}()
	for m, fault := range rpc.Read(p.Agent) {
		switch {
		case fault == nil:
			p.fromAgent(asking, m)
		case m.ID != nil || fault.Line == nil:
			p.refuse(m, fault, p.Agent.Send, func(m rpc.Message) { p.editor.Send(m.Raw) })
		default:
			fmt.Fprintf(p.Log, "sayso: the agent printed a line that is no message: %.200q\n", fault.Line)
		}
	}
	stopAsking()
	p.answering.Wait()
	p.flushReports()
}

// refuse tells whoever would otherwise wait for ever: the sender of a request, or the receiver of a response.
func (p *proxy) refuse(m rpc.Message, fault *rpc.Fault, sender func(rawjson.Value), receiver func(rpc.Message)) {
	if m.ID == nil || m.Result == nil && m.Error == nil {
		sender(fault.Answer(m))
	} else if failure, err := rpc.Parse(rpc.Failure(m.ID, fault.Code, "sayso cannot read the answer: "+fault.Err.Error())); err == nil {
		receiver(failure)
	}
}

func (p *proxy) fromEditor(m rpc.Message) {
	switch m.Method {
	case "":
		if p.editorAnswered(m) {
			return
		}
	case "initialize", "session/new", "session/load", "session/resume", "session/fork":
		p.mu.Lock()
		p.opening[rpc.Key(m.ID)] = m
		p.mu.Unlock()
	case "session/prompt":
		m.Raw = p.withNotes(m)
	case "session/cancel", "session/close":
		defer p.endTurn(m.Params.Object()["sessionId"].String())
	}
	p.Agent.Send(m.Raw)
}

func (p *proxy) fromAgent(ctx context.Context, m rpc.Message) {
	switch {
	case strings.EqualFold(m.Method, methodPermission):
		p.ask(ctx, m)
		return
	case m.Method == methodUpdate:
		p.observe(m.Params.Object())
	case m.Method == methodCancel:
		p.withdraw(rpc.Key(m.Params.Object()["requestId"]))
	case m.Method == "":
		p.opened(m)
	}
	p.editor.Send(m.Raw)
}

// opened learns the agent's name and each session's folder.
func (p *proxy) opened(response rpc.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	request, ok := p.opening[rpc.Key(response.ID)]
	delete(p.opening, rpc.Key(response.ID))
	if !ok || !response.Error.IsNull() {
		return
	}
	params, result := request.Params.Object(), response.Result.Object()
	if request.Method == "initialize" {
		p.agentName = result["agentInfo"].Object()["name"].String()
		return
	}
	id := cmp.Or(result["sessionId"].String(), params["sessionId"].String())
	p.sessions[id] = &session{id: id, cwd: params["cwd"].String(), calls: map[string]*toolCall{}}
}

// withNotes returns a prompt with the reasons that the model could not be given at the time.
func (p *proxy) withNotes(prompt rpc.Message) rawjson.Value {
	params := prompt.Params.Object()
	id := params["sessionId"].String()
	if !params["prompt"].IsArray() || id == "" {
		return prompt.Raw
	}
	var notes []string
	p.mu.Lock()
	if s := p.sessions[id]; s != nil {
		notes, s.notes = s.notes, nil
		clear(s.calls) // What the last turn left unfinished never will be.
	}
	p.mu.Unlock()
	for _, block := range params["prompt"].Children() {
		if strings.HasPrefix(block.Object()["text"].String(), "/") {
			p.keep(id, notes...) // A slash command is for the agent, and may never reach the model.
			return prompt.Raw
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if kept, err := p.Gate.CollectNotes(ctx, id, nil); err != nil {
		fmt.Fprintf(p.Log, "sayso: the reasons for earlier calls will go with a later prompt: %v\n", err)
	} else if kept != "" {
		notes = append(notes, kept)
	}
	if len(notes) == 0 {
		return prompt.Raw
	}
	text := "\n\nFrom sayso, the gate that checks your tool calls:\n\n" + strings.Join(notes, "\n\n")
	params["prompt"] = params["prompt"].Append(rpc.TextBlock(text))
	return prompt.With("params", params.Encode())
}
