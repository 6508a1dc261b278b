package inbox

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/servertest"
)

const (
	pending  = saysov1.ApprovalState_APPROVAL_STATE_PENDING
	onHold   = saysov1.ApprovalState_APPROVAL_STATE_HELD
	approved = saysov1.ApprovalState_APPROVAL_STATE_APPROVED
	rejected = saysov1.ApprovalState_APPROVAL_STATE_REJECTED
)

// A desk drives the model against a real server, one message at a time, on a clock of its own.
type desk struct {
	*testing.T
	*model
	now       time.Time
	agent     saysov1.GateServiceClient
	colleague saysov1.ApprovalServiceClient
}

// open makes an approval and hands it to the model.
func (d *desk) open(arguments string) string {
	d.Helper()
	reply, err := d.agent.CheckCall(d.Context(), &saysov1.CheckCallRequest{
		Call: &saysov1.ToolCall{SessionId: d.Name(), Tool: "scale", Arguments: arguments, Cwd: "/work/app"},
		Seam: &saysov1.Seam{RewriteCall: true, ShowReason: true}, Wait: durationpb.New(0),
	})
	if err != nil {
		d.Fatal(err)
	}
	d.Update(Change{Approval: d.stored(reply.GetDecision().GetApprovalId()), New: true})
	return reply.GetDecision().GetApprovalId()
}

func (d *desk) stored(id string) *saysov1.Approval {
	d.Helper()
	reply, err := d.client.Get(d.Context(), &saysov1.ApprovalServiceGetRequest{Id: id})
	if err != nil {
		d.Fatal(err)
	}
	return reply.GetApproval()
}

func (d *desk) expect(id string, state saysov1.ApprovalState) *saysov1.Approval {
	d.Helper()
	a := d.stored(id)
	if a.GetState() != state {
		d.Fatalf("the approval is %v, want %v; the screen is:\n%s", a.GetState(), state, d.screen())
	}
	return a
}

// read lets the reader look at the screen for a while.
func (d *desk) read() { d.now = d.now.Add(time.Second) }

// keys presses each key, and carries out the request that it starts.
func (d *desk) keys(text string) {
	for _, r := range text {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if r < ' ' {
			key.Text = ""
		}
		_, cmd := d.Update(key)
		d.finish(cmd)
	}
}

func (d *desk) finish(cmd tea.Cmd) {
	if cmd != nil {
		d.Update(cmd())
	}
}

func (d *desk) screen() string { return ansi.Strip(d.View().Content) }

func (d *desk) shows(text string) {
	d.Helper()
	if !strings.Contains(d.screen(), text) {
		d.Errorf("%q is not on the screen:\n%s", text, d.screen())
	}
}

func TestInbox(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	client := saysov1.NewApprovalServiceClient(server.Conn(server.Approver("approver-1")))
	colleague := saysov1.NewApprovalServiceClient(server.Conn(server.Approver("approver-2")))
	agent := saysov1.NewGateServiceClient(server.Conn(server.Agent("agent-1")))
	for name, test := range map[string]func(*desk){
		"a repeated key answers one card":         testRepeatedKey,
		"a card settled elsewhere stays":          testSettledElsewhere,
		"an answer leads to the next card":        testNextCard,
		"a reason holds the approval":             testReason,
		"a note and a grant":                      testNoteAndGrant,
		"a refused edit can be mended":            testEdit,
		"a long card scrolls and fits any window": testScrolling,
	} {
		t.Run(name, func(t *testing.T) {
			d := &desk{T: t, now: time.Now(), agent: agent, colleague: colleague}
			d.model = newModel(t.Context(), Config{Client: client}, func() time.Time { return d.now })
			d.Update(Change{Synced: true})
			test(d)
		})
	}

	t.Run("a first connection that fails is an error", func(t *testing.T) {
		server.Stop()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := Follow(ctx, client, func(Change) error { return nil }); err == nil {
			t.Error("Follow waited for a server that it never reached")
		}
	})
}

func testRepeatedKey(d *desk) {
	first, second := d.open(`{"n":1}`), d.open(`{"n":2}`)
	d.read()
	for range 50 {
		d.keys("a")
		d.now = d.now.Add(30 * time.Millisecond)
	}
	d.read()
	d.Update(tea.PasteMsg{Content: "a"})
	d.expect(first, approved)
	d.expect(second, pending)
	d.keys("x")
	d.expect(second, rejected)
	d.shows("Nothing is waiting")
}

func testSettledElsewhere(d *desk) {
	first, second := d.open(`{"n":1}`), d.open(`{"n":2}`)
	if _, err := d.colleague.Resolve(d.Context(), &saysov1.ResolveRequest{Id: first, Resolution: saysov1.Resolution_RESOLUTION_REJECT}); err != nil {
		d.Fatal(err)
	}
	d.Update(Change{Approval: d.stored(first)})
	d.read()
	d.keys("a")
	d.shows("rejected by approver-2")
	d.expect(second, pending)
	d.keys("\r")
	d.shows("n: 2")

	third := d.open(`{"n":3}`)
	d.Update(Change{Gone: second})
	d.read()
	d.keys("a")
	d.shows("gone from the server")
	d.expect(third, pending)
}

func testReason(d *desk) {
	id := d.open(`{"n":1}`)
	d.read()
	d.keys("r")
	d.expect(id, onHold)
	d.Update(tea.PasteMsg{Content: strings.Repeat("no", 1001)})
	d.keys("\r")
	if d.expect(id, onHold); len(d.input.Value()) != 2002 {
		d.Error("an overlong reason was cut or lost")
	}
	d.input.Reset()
	d.keys("quite a lot\r")
	if got := d.expect(id, rejected).GetAnswers()[0]; got.GetText() != "quite a lot" || got.GetChannel() != Channel {
		d.Errorf("the answer is %v", got)
	}
}

func testNoteAndGrant(d *desk) {
	first, second := d.open(`{"n":1}`), d.open(`{"n":2}`)
	d.read()
	d.keys("nnever mind\x1bngo on\r")
	if got := d.expect(first, approved).GetAnswers()[0].GetText(); got != "go on" {
		d.Errorf("the note is %q", got)
	}
	d.read()
	d.keys("g")
	d.shows("stop asking about")
	d.keys("s")
	d.expect(second, approved)
	d.shows("Granted for the session")
}

func testEdit(d *desk) {
	id := d.open(`{"n":20}`)
	d.read()
	var path string
	for _, text := range []string{`{"n":`, "\uFEFF{\r\n\"n\": 3}\r\n"} {
		d.Update(tea.KeyPressMsg{Code: 'e', Text: "e"}) // The test stands in for the editor.
		d.expect(id, pending)
		path = d.draft.Path
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			d.Fatal(err)
		}
		_, cmd := d.Update(edited{})
		d.finish(cmd)
	}
	if got := d.expect(id, saysov1.ApprovalState_APPROVAL_STATE_EDITED).GetCall().GetArguments(); got != `{"n":3}` {
		d.Errorf("the arguments are %s", got)
	}
	if _, err := os.Stat(path); err == nil {
		d.Error("the draft was left behind")
	}
}

func testScrolling(d *desk) {
	d.open(fmt.Sprintf(`{"script":"%sthe last line"}`, strings.Repeat(`\u001b[2J\n`, 100)))
	d.shows("more lines")
	d.keys(strings.Repeat(" ", 20))
	d.shows("│   the last line")
	for _, size := range []tea.WindowSizeMsg{{Width: 0, Height: 0}, {Width: 5, Height: 2}, {Width: 40, Height: 12}, {Width: 200, Height: 200}} {
		d.Update(size)
		if lines := strings.Count(d.screen(), "\n") + 1; size.Height >= 12 && lines != size.Height {
			d.Errorf("a window of %v gets %d lines", size, lines)
		}
	}
}

func testNextCard(d *desk) {
	var ids []string
	for n := range 4 {
		ids = append(ids, d.open(fmt.Sprintf(`{"replicas":%d}`, n)))
	}
	d.keys("j")
	for _, want := range []string{ids[2], ids[3], ids[0]} {
		d.read()
		if d.keys("x"); d.current.GetId() != want {
			d.Fatalf("the card is %s, want %s of %s", d.current.GetId(), want, ids)
		}
	}
}
