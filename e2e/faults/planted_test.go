//go:build e2e

package faults

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// soundHistory has a call that a rule allows, and one that the first of two people approves.
func soundHistory() *history {
	h := newHistory()
	h.started = h.started.AddDate(0, 0, -1)
	yes := []*saysov1.Answer{{By: &saysov1.Caller{Name: "approver-1"}, Approved: true}}
	h.decide(span{0, 1}, safe, &saysov1.Decision{Id: "1", Verdict: allow, DecidedBy: byRule})
	h.decide(span{2, 9}, risky, &saysov1.Decision{Id: "2", Verdict: allow, DecidedBy: byPerson, ApprovalId: "a", Answers: yes})
	h.answers = []answer{
		{span: span{3, 5}, approval: "a", person: "approver-1", arguments: risky, yes: true, result: won},
		{span: span{4, 6}, approval: "a", person: "approver-2", arguments: risky, result: lost},
	}
	h.approvals["a"] = &saysov1.Approval{State: approved, Answers: yes}
	return h
}

// decide adds a call that was returned, recorded and watched.
func (h *history) decide(when span, tool string, d *saysov1.Decision) {
	d.RequestId, d.Cursor = d.GetId(), d.GetId()
	h.calls = append(h.calls, call{span: when, request: d.GetId(), tool: tool, arguments: tool, allowed: d.GetVerdict() == allow, decision: d})
	h.record, h.watched["watcher"] = append(h.record, d), append(h.watched["watcher"], d.GetId())
}

func TestTheCheckerCatchesEachBreach(t *testing.T) {
	if v := soundHistory().check(); len(v) > 0 {
		t.Fatalf("a sound history fails: %v", v)
	}
	for name, c := range map[string]struct {
		plant func(*history)
		want  string
	}{
		"a denied tool runs":     {func(h *history) { h.calls[0].tool = harmful }, justified},
		"a yes for another call": {func(h *history) { h.calls[1].arguments = "other" }, justified},
		"a grant nobody gave":    {func(h *history) { h.record[1].DecidedBy = byGrant }, justified},
		"an unrecorded allow":    {func(h *history) { h.calls[0].decision = nil }, justified},
		"both answers win":       {func(h *history) { h.answers[1].result = won }, oneOutcome},
		"the later answer wins":  {func(h *history) { h.answers[1].span = span{0, 1} }, oneOutcome},
		"pending again":          {func(h *history) { h.approvals["a"] = &saysov1.Approval{State: pending} }, oneOutcome},
		"a yes is spent twice": {func(h *history) {
			twin := proto.CloneOf(h.record[1])
			twin.Id = "3"
			h.decide(span{2, 9}, risky, twin)
		}, oneOutcome},
		"a lost decision":    {func(h *history) { h.record, h.watched = h.record[1:], nil }, once},
		"a doubled decision": {func(h *history) { h.record, h.watched = append(h.record, h.record[0]), nil }, once},
		"a gap":              {func(h *history) { h.watched["watcher"] = []string{"2"} }, inOrder},
		"a repeat":           {func(h *history) { h.watched["watcher"] = []string{"1", "1", "2"} }, inOrder},
		"out of order":       {func(h *history) { slices.Reverse(h.watched["watcher"]) }, inOrder},
	} {
		h := soundHistory()
		c.plant(h)
		if got := slices.Collect(maps.Keys(h.check())); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: the checker reports %q, want %q", name, got, c.want)
		}
	}
}

// The server is built with a Redis script that ignores the conditions of writes.
func TestTheSuiteCatchesAPlantedBug(t *testing.T) {
	if !*long {
		t.Skip("it builds the server again; run `make faults`")
	}
	root, dir := testenv.Root(t), t.TempDir()
	script, planted := filepath.Join(root, "server", "internal", "store", "redis", "write.lua"), filepath.Join(dir, "write.lua")
	source, err := os.ReadFile(script)
	ok(t, err)
	const condition = " and holds(conditions, puts - 1)"
	if !bytes.Contains(source, []byte(condition)) {
		t.Fatalf("%s no longer has %q", script, condition)
	}
	ok(t, os.WriteFile(planted, bytes.Replace(source, []byte(condition), nil, 1), 0o600))
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{script: planted}})
	ok(t, err)
	ok(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", dir, "./cmd/sayso")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Setenv("SAYSO_BIN", dir)

	w := singleRedis(t, true)
	w.faults = nil
	if v := w.run(*seed, goal{approvals: 300}); len(v[oneOutcome]) == 0 {
		t.Error("the planted bug went unnoticed")
	}
}
