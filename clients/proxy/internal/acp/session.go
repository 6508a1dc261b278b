package acp

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	maxCalls = 1000 // unfinished ones of a session
	maxNotes = 8
)

// A session is one conversation. The proxy's lock guards it.
type session struct {
	id, cwd string
	calls   map[string]*toolCall // those that have not finished, by id
	notes   []string             // the reasons that the gate could not keep, because it gave no answer
}

// A toolCall is what the agent has said of a call so far. Each update holds only what has changed.
type toolCall struct {
	fields  rawjson.Object
	asked   *sayso.Call // as it was last put to the gate
	refused bool
}

func (s *session) call(id string) *toolCall {
	c := s.calls[id]
	if c == nil {
		if c = (&toolCall{fields: rawjson.Object{}}); len(s.calls) < maxCalls {
			s.calls[id] = c
		}
	}
	return c
}

func overlay(fields, update rawjson.Object) {
	for key, value := range update {
		if !value.IsNull() {
			fields[key] = value
		}
	}
}

// keep holds reasons for a session's next prompt.
func (p *proxy) keep(id string, notes ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.sessions[id]; s != nil {
		s.notes = append(s.notes, notes...)
		s.notes = s.notes[max(0, len(s.notes)-maxNotes):]
	}
}

// observe follows the updates of tool calls, and shows the gate each result. The model has it already, so nothing waits.
func (p *proxy) observe(params rawjson.Object) {
	update := params["update"].Object()
	if kind := update["sessionUpdate"].String(); kind != "tool_call" && kind != "tool_call_update" {
		return
	}
	id, status := update["toolCallId"].String(), update["status"].String()
	p.mu.Lock()
	s := p.sessions[params["sessionId"].String()]
	if s == nil { // A session that is being loaded replays calls that were made long ago.
		p.mu.Unlock()
		return
	}
	c := s.call(id)
	before := maps.Clone(c.fields)
	overlay(c.fields, update)
	finished := status == "completed" || status == "failed"
	if finished {
		delete(s.calls, id)
	}
	seen, agent := *c, p.agentName
	p.mu.Unlock()
	if !finished || seen.refused {
		return
	}

	p.reports <- func() {
		if seen.asked == nil {
			// At its end, a call's title and content describe the result.
			described := maps.Clone(seen.fields)
			overlay(described, rawjson.Object{"title": before["title"]})
			call := translate(s, agent, described)
			seen.asked = &call
		}
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		result := sayso.Result{Parts: outputOf(seen.fields), IsError: status == "failed"}
		d := p.Gate.CheckResult(ctx, *seen.asked, result, sayso.Options{Seam: sayso.Seam{Prompt: p.Prompt}, Wait: sayso.NoWait})
		if d.Err != nil {
			fmt.Fprintf(p.Log, "sayso: a result was not recorded: %v\n", d.Err)
		}
	}
}

// outputOf returns the text that the editor is shown of a result, or else the tool's own output, as one part.
func outputOf(fields rawjson.Object) []sayso.Part {
	var text []byte
	for _, block := range fields["content"].Children() {
		if shown := block.Object()["content"].Object()["text"].Bytes(); len(shown) > 0 {
			text = append(append(text, shown...), '\n')
		}
	}
	if text == nil {
		for leaf := range fields["rawOutput"].Leaves() {
			if raw := leaf.Value.Bytes(); rawjson.Readable(leaf.Key, raw) {
				text = append(append(text, raw...), '\n')
			}
		}
	}
	if text == nil {
		return nil
	}
	return []sayso.Part{{Text: text[:len(text)-1]}}
}

func (p *proxy) report(ctx context.Context) {
	for {
		select {
		case send := <-p.reports:
			send()
		case <-ctx.Done():
			return
		}
	}
}

// flushReports waits, for a while, until the gate has seen every result so far.
func (p *proxy) flushReports() {
	done, late := make(chan struct{}), time.After(patience)
	select {
	case p.reports <- func() { close(done) }:
	case <-late:
		return
	}
	select {
	case <-done:
	case <-late:
	}
}
