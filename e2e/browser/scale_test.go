//go:build e2e

package browser

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

var (
	recorded = flag.Int("calls", 1000, "how many calls TestABusyServer adds to the record")
	corpus   = flag.String("corpus", "../speed/testdata/commands.jsonl", "their calls, as lines for `sayso eval --jsonl`")
)

// TestABusyServer works the dashboard with 1,000 pending approvals and a long record. With -v it logs each step's time.
func TestABusyServer(t *testing.T) {
	const pending = 1000
	w := newWorld(t, "--max-pending", fmt.Sprint(pending))
	w.fillRecord(t)
	job := func(i int) *saysov1.ToolCall {
		call := shell(fmt.Sprintf("frobnicate job-%04d", i))
		call.SessionId = fmt.Sprint("session-", i)
		return call
	}
	var group errgroup.Group
	group.SetLimit(16)
	for i := range pending {
		group.Go(func() error {
			_, err := w.gate.CheckCall(as(t, w.agent), impatient(job(i)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}

	b, link := newTab(t), w.link(t, w.approver)
	step := func(name string, do func()) {
		start := time.Now()
		do()
		t.Logf("%-32s %v", name, time.Since(start).Round(10*time.Millisecond))
	}
	step("sign in and load the inbox", func() { b.open(link); b.until(`document.title === "(1,000) sayso"`) })
	if rows, cards := b.count(".row"), b.count(".card"); rows != pending || cards != 1 {
		t.Errorf("%d rows and %d cards, want %d and 1", rows, cards, pending)
	}
	step("find a card, with its session", func() {
		b.press("/", "JOB-0777", kb.Escape, "j")
		b.see(".card", "job-0777")
		b.see(".card aside", "No earlier calls")
	})
	b.card("job-0777")
	step("approve it", func() { b.press("a"); b.until(`document.title === "(999) sayso"`) })
	w.ask(t, job(777)).expect(t, allow, "")
	if left := b.text(".side header"); !strings.Contains(left, "999 waiting") {
		t.Errorf("the inbox says %q", left)
	}

	step("decisions, with charts", func() { b.visit("decisions"); b.see(".decision", "job-0777"); b.see(".legend", "") })
	step("the oldest session's decisions", func() { b.visit("decisions?sessionId=run-0"); b.see(".decision", "") })
	step("one of them", func() { b.click(".decision", ""); b.see("dialog .timeline", "") })
	step("a search that finds nothing", func() { b.visit("decisions?search=no-such-text"); b.see(".feed-end .button, .feed-end .empty", "") })
	step("policy", func() { b.visit("policy"); b.see(".rules summary", "team.release") })
	step("report", func() { b.visit("report"); b.see(".figure", "without a person") })
	step("suggestions", func() { b.visit("suggestions"); b.see(".suggestion", "") })
	step("back to the inbox", func() { b.visit("inbox"); b.see(".card", "frobnicate") })
}

// fillRecord plays sessions whose questions go to the harness's own prompt, where three in four get a yes.
func (w *world) fillRecord(t *testing.T) {
	t.Helper()
	const perSession = 50
	calls, prompts := rig.ReadCalls(t, *corpus), &saysov1.Seam{RewriteCall: true, ShowReason: true, Prompt: true}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+w.agent)
	var group errgroup.Group
	group.SetLimit(16)
	for run := range *recorded / perSession {
		group.Go(func() error {
			for n := run * perSession; n < (run+1)*perSession; n++ {
				c := calls[n%len(calls)].Call
				call := toolCall(c.Server, c.Tool, string(c.Arguments))
				call.Cwd, call.SessionId = c.Cwd, fmt.Sprint("run-", run)
				res, err := w.gate.CheckCall(ctx, &saysov1.CheckCallRequest{Call: call, Seam: prompts})
				if res.GetDecision().GetVerdict() == saysov1.Verdict_VERDICT_ASK && run%4 != 3 {
					_, err = w.gate.CheckResult(ctx, &saysov1.CheckResultRequest{Call: call, Seam: prompts})
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}
