package acp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const maxQuestions = 256

// A question is one request for permission.
type question struct {
	*proxy
	request  rpc.Message
	params   rawjson.Object
	session  *session
	toolCall *toolCall
	fields   rawjson.Object // the call as it is asked about
	call     sayso.Call
	cancel   context.CancelFunc

	fromEditor chan rpc.Message
	prompting  bool // the editor's answer is due; the proxy's lock guards it
}

// ask starts on a request for permission. It reads the call at once, before later updates can change it.
func (p *proxy) ask(ctx context.Context, m rpc.Message) {
	q := &question{proxy: p, request: m, fromEditor: make(chan rpc.Message, 1)}
	ctx, q.cancel = context.WithCancel(ctx)
	if err := q.read(); err != nil {
		q.cancel()
		p.Agent.Send(rpc.Failure(m.ID, rpc.CodeInvalid, "sayso did not pass this request on: "+err.Error()))
		return
	}
	p.answering.Go(func() {
		defer q.cancel()
		response, allowed := q.answer(ctx)
		p.mu.Lock()
		delete(p.questions, rpc.Key(m.ID))
		if q.toolCall.refused = !allowed; q.prompting {
			p.settled[rpc.Key(m.ID)] = true
		}
		p.mu.Unlock()
		p.Agent.Send(response)
	})
}

func (q *question) read() (err error) {
	if q.params, err = rpc.Members(q.request.Params, "sessionId", "toolCall", "options"); err != nil {
		return err
	}
	update, err := rpc.Members(q.params["toolCall"], "toolCallId", "kind", "title", "rawInput", "locations", "content")
	if err == nil {
		_, err = rpc.CheckKeys(q.params["toolCall"])
	}
	if err != nil {
		return fmt.Errorf("its toolCall cannot be read: %w", err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.session = q.sessions[q.params["sessionId"].String()]
	switch key := rpc.Key(q.request.ID); {
	case key == "" || q.questions[key] != nil:
		return errors.New("it needs an id of its own")
	case q.session == nil:
		return errors.New("the editor has opened no such session")
	case len(q.questions) >= maxQuestions:
		return errors.New("too many requests are waiting for an answer")
	}
	q.toolCall = q.session.call(update["toolCallId"].String())
	q.fields = maps.Clone(q.toolCall.fields)
	doubtful := false
	input := rawjson.Object{}
	// Some agents ask with only a part of the input that they announced.
	for _, raw := range []rawjson.Value{q.fields["rawInput"], update["rawInput"]} {
		similar, err := rpc.CheckKeys(raw)
		if doubtful = doubtful || similar; err != nil {
			return fmt.Errorf("its input cannot be read safely: %w", err)
		}
		overlay(input, raw.Object())
	}
	overlay(q.fields, update)
	overlay(q.fields, rawjson.Object{"rawInput": input.Encode()})
	if q.call = translate(q.session, q.agentName, q.fields); doubtful {
		q.call.Completeness = saysov1.Completeness_COMPLETENESS_PARTIAL
	}
	q.toolCall.asked = &q.call
	q.questions[rpc.Key(q.request.ID)] = q
	return nil
}

// answer returns the response for the agent, and whether it lets the call run.
func (q *question) answer(ctx context.Context) (rawjson.Value, bool) {
	if q.fields["kind"].String() == "switch_mode" { // It runs nothing, and the choice of a mode is the person's.
		return q.leaveToEditor(ctx, q.request.Raw)
	}
	d := q.Gate.CheckCall(ctx, q.call, sayso.Options{Seam: sayso.Seam{Prompt: q.Prompt, SharePrompt: q.Prompt}})
	if d.Verdict == sayso.Ask {
		return q.prompt(ctx, d)
	}
	return q.apply(ctx, d)
}

// prompt asks the editor while the question is in the inbox too. The first answer wins.
func (q *question) prompt(ctx context.Context, asked sayso.Decision) (rawjson.Value, bool) {
	inbox := make(chan sayso.Decision, 1)
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	if id := asked.Detail.GetApprovalId(); id != "" {
		go func() {
			// A fault or an expiry leaves the question with the person at the editor.
			d := q.Gate.CheckCall(waiting, q.call, sayso.Options{ApprovalID: id})
			if by := d.Detail.GetDecidedBy(); d.Allowed() || by == saysov1.DecidedBy_DECIDED_BY_PERSON || by == saysov1.DecidedBy_DECIDED_BY_RULE {
				inbox <- d
			}
		}()
	}
	q.show(q.withReason(asked.Message))
	select {
	case m := <-q.fromEditor:
		stopWaiting()
		kind := q.chosen(m)
		if strings.HasPrefix(kind, "allow") {
			return m.Raw, true // The gate records the yes with the call's result.
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		_, _ = q.Gate.Cancel(ctx, sayso.Withdrawal{Call: &q.call, Declined: kind != ""}) // The call does not run either way.
		return m.Raw, false
	case d := <-inbox:
		if d.Allowed() && q.onlyYes() == nil {
			return q.awaitEditor(ctx)
		}
		q.editor.Send(rpc.Notification(methodCancel, rawjson.Object{"requestId": q.request.ID}))
		return q.apply(ctx, d)
	case <-ctx.Done():
		return q.apply(ctx, sayso.Decision{})
	}
}

// apply says a decision in the agent's words. It never picks an "always", after which the agent would stop asking.
func (q *question) apply(ctx context.Context, d sayso.Decision) (rawjson.Value, bool) {
	switch {
	case ctx.Err() != nil:
		q.Gate.Abandon(ctx, sayso.Withdrawal{Call: &q.call})
		return q.outcome(nil), false
	case d.Allowed() && q.onlyYes() == nil:
		return q.leaveToEditor(ctx, q.request.Raw)
	case d.Allowed():
		return q.outcome(q.onlyYes()), true
	}
	if d.Err != nil {
		q.keep(q.session.id, "About an earlier call:\n"+d.Message)
	}
	q.editor.Send(rpc.Notification(methodUpdate, rawjson.Object{
		"sessionId": q.params["sessionId"],
		"update":    rawjson.Object{"sessionUpdate": rawjson.Quote("agent_message_chunk"), "content": notice(d.Message)}.Encode(),
	}))
	if no := q.options("reject_once"); len(no) > 0 {
		return q.outcome(no[0]), false
	}
	return q.outcome(nil), false
}

func (q *question) leaveToEditor(ctx context.Context, request rawjson.Value) (rawjson.Value, bool) {
	q.show(request)
	return q.awaitEditor(ctx)
}

func (q *question) show(request rawjson.Value) {
	q.mu.Lock()
	q.prompting = true
	q.mu.Unlock()
	q.editor.Send(request)
}

func (q *question) awaitEditor(ctx context.Context) (rawjson.Value, bool) {
	select {
	case m := <-q.fromEditor:
		return m.Raw, strings.HasPrefix(q.chosen(m), "allow")
	case <-ctx.Done():
		return q.outcome(nil), false
	}
}

// editorAnswered takes a response of the editor's, if it is to a question.
func (p *proxy) editorAnswered(m rpc.Message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := rpc.Key(m.ID)
	if p.settled[key] {
		delete(p.settled, key)
		return true
	}
	q := p.questions[key]
	if q != nil && q.prompting {
		q.prompting = false
		q.fromEditor <- m
	}
	return q != nil
}

// withdraw ends a question that the agent has cancelled.
func (p *proxy) withdraw(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q := p.questions[key]; q != nil {
		q.cancel()
	}
}

// endTurn ends the questions of a session whose turn the editor has cancelled.
func (p *proxy) endTurn(session string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, q := range p.questions {
		if q.session.id == session {
			q.cancel()
		}
	}
}
