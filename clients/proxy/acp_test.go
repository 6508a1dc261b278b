package proxy

import (
	"fmt"
	"io"

	"github.com/sayso-gate/sayso/clients/proxy/internal/acp"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/rpctest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

const (
	always = `{"optionId":"always","kind":"allow_always"},{"optionId":"never","kind":"reject_always"}`
	usual  = always + `,{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}`
	yes    = `"optionId":"yes"`
	no     = `"optionId":"no"`
	shown  = "session/request_permission"
)

// A conversation is an editor and an agent with one session open.
type conversation struct {
	*world
	editor, agent *rpctest.Side
}

func (w *world) acp() conversation {
	editor, in, out := w.pipes()
	behind := w.peer()
	w.run(editor, func() {
		acp.Run(w.Context(), acp.Config{Gate: w.gate, Agent: behind, In: in, Out: out, Log: io.Discard, Prompt: true})
	})
	editor.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"session/new","params":{"cwd":%q}}`, w.TempDir()))
	behind.side.Next("session/new")
	behind.side.Send(response(0, `{"sessionId":"`+w.session+`"}`))
	editor.Next(w.session)
	return conversation{world: w, editor: editor, agent: behind.side}
}

func (c conversation) ask(id int, fields, options string) {
	c.agent.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{"sessionId":%q,"toolCall":{"toolCallId":"c%[1]d",%[4]s},"options":[%s]}}`,
		id, shown, c.session, fields, options))
}

func (c conversation) update(id int, fields string) {
	c.agent.Send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":%q,"update":{"sessionUpdate":"tool_call_update","toolCallId":"c%d",%s}}}`,
		c.session, id, fields))
	c.editor.Until("tool_call_update", fields)
}

func (c conversation) pick(id int, option string) {
	c.editor.Send(response(id, `{"outcome":{"outcome":"selected",`+option+`}}`))
}

// prompt checks what the agent gets of a prompt.
func (c conversation) prompt(text string, want ...string) {
	c.Helper()
	c.editor.Send(fmt.Sprintf(`{"jsonrpc":"2.0","id":"p","method":"session/prompt","params":{"sessionId":%q,"prompt":[{"type":"text","text":%q}]}}`, c.session, text))
	c.agent.Next(append(want, text)...)
}

// event waits until the record has a later fact of a kind about a decision of this session, and returns it.
func (c conversation) event(kind saysov1.EventKind) *saysov1.Event {
	c.Helper()
	ours := map[string]bool{}
	for entry, err := range c.viewer.WatchDecisions(c.Context(), sayso.WatchOptions{FromStart: true}) {
		if must(entry, err)(c).Decision.GetCall().GetSessionId() == c.session {
			ours[entry.Decision.GetId()] = true
		}
		if entry.Event.GetKind() == kind && ours[entry.Event.GetDecisionId()] {
			return entry.Event
		}
	}
	return nil
}

func mark(word string) string { return `"kind":"execute","rawInput":{"command":"mark ` + word + `"}` }

func testACPAnswers(w *world) {
	c, id := w.acp(), 0
	for fields, want := range map[string]string{
		mark("allowed"): yes,
		mark("denied"):  no,
		`"kind":"execute","rawInput":{"command":["mark","denied"]}`:                          no,
		`"kind":"execute","title":"mark denied"`:                                             no,
		`"kind":"edit","content":[{"type":"diff","path":"a.txt","newText":"x"}]`:             yes,
		`"kind":"edit","locations":[{"path":"a.txt"},{"path":"vault/b.txt"}]`:                no,
		`"kind":"edit","locations":[{"path":"a.txt"}],"rawInput":{"path":"vault/b.txt"}`:     no,
		`"kind":"read","locations":[{"path":"vault/b.txt"}]`:                                 no,
		`"kind":"delete","locations":[{"path":"vault/b.txt"}]`:                               no,
		`"kind":"move","locations":[{"path":"vault/b.txt"},{"path":"b.txt"}]`:                no,
		`"_meta":{"claudeCode":{"toolName":"mcp__notes__denied"}},"rawInput":{"a":1}`:        no,
		`"_meta":{"gemini-cli":{"mcp":{"server_name":"notes","tool_name":"denied"}}}`:        no,
		`"kind":"execute","rawInput":{"command":"mark allowed","command":"mark denied"}`:     "twice",
		`"kind":"execute","rawInput":{"command":"mark allowed","a":` + nested(5000) + `}`:    no,
		`"kind":"execute","rawInput":{"command":"mark allowed","a":` + nested(100_000) + `}`: "depth",
	} {
		id++
		c.ask(id, fields, usual)
		c.agent.Next(want)
	}

	// A request may lean on what earlier updates said.
	c.update(100, mark("denied"))
	c.ask(100, `"rawInput":{"description":"A step"}`, usual)
	c.agent.Next(no)
	c.ask(101, mark("denied"), always)
	c.agent.Next(`"outcome":"cancelled"`)

	// None of these earns a yes without a person.
	for _, ask := range [][2]string{
		{`"kind":"execute","title":"mark allowed"`, usual},
		{`"kind":"other","title":"allowed","rawInput":{"a":1}`, usual},
		{`"kind":"switch_mode"`, usual},
		{mark("allowed"), always},
	} {
		id++
		c.ask(id, ask[0], ask[1])
		c.editor.Until(shown, fmt.Sprintf(`"id":%d`, id))
		c.pick(id, `"optionId":"never"`)
		c.agent.Next("never")
	}
}

func testACPNotes(w *world) {
	c := w.acp()
	c.ask(1, mark("denied"), usual)
	c.agent.Next(no)
	c.editor.Next("agent_message_chunk", `\n    Why: Marks are rationed.`)
	c.update(2, mark("allowed")+`,"status":"completed","rawOutput":{"output":"EYES-ONLY"}`)
	c.prompt("/compact", "!sayso")
	c.prompt("Go on.", "Marks are rationed.")
	c.prompt("And again.", "!sayso")
	rpctest.Want(w, c.event(saysov1.EventKind_EVENT_KIND_TOLD).GetText(), "Marks are rationed.")

	filter := &saysov1.DecisionFilter{SessionId: w.session, Phase: saysov1.Phase_PHASE_RESULT}
	var results []*saysov1.Decision
	testenv.Eventually(w, "the result to be recorded", func() bool {
		results = must(w.decisions.List(w.Context(), &saysov1.DecisionServiceListRequest{Filter: filter}))(w).GetDecisions()
		return len(results) > 0
	})
	if len(results) != 1 || results[0].GetEnforced() {
		w.Errorf("a result that could only be observed is recorded as %v", results)
	}
}

func testACPPrompt(w *world) {
	c := w.acp()
	c.ask(1, mark("asked"), usual)
	c.editor.Next(shown, "Marks need a witness.", "!allow_always")
	c.pick(1, yes)
	c.agent.Next(yes)
	c.update(1, `"status":"completed"`)
	if !c.event(saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED).GetAnswer().GetApproved() {
		w.Error("the editor's yes is recorded as a no")
	}
	w.inbox(0)

	c.ask(2, mark("asked"), usual)
	c.editor.Next(shown)
	w.approve()
	c.agent.Next(yes)
	c.editor.Next("$/cancel_request", `"requestId":2`)
	c.pick(2, no)
	quiet(c.editor, c.agent)

	// A question for named approvers is not the editor's to answer.
	c.ask(3, mark("routed"), usual)
	w.inbox(1)
	c.pick(3, yes)
	quiet(c.editor, c.agent)
	quiet(c.agent, c.editor)
	w.approve()
	c.agent.Next(yes)
}

func testACPCancel(w *world) {
	c := w.acp()
	for id, word := range []string{"routed", "asked"} {
		c.ask(id, mark(word), usual)
		w.inbox(1)
		c.editor.Send(`{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":"` + w.session + `"}}`)
		c.agent.Next("session/cancel")
		c.agent.Next(`"outcome":"cancelled"`)
		w.inbox(0)
	}
	c.ask(2, mark("routed"), usual)
	w.inbox(1)
	c.editor.Close()
	w.inbox(0)
}
