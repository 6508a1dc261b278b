package learncmd_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server"
	"github.com/sayso-gate/sayso/server/servertest"
)

const running = `package sayso.team

ask contains {"id": "ship", "reason": "It ships.", "approvers": ["release"]} if input.action.program == "shipit"

rewrite contains {"id": "short", "reason": "Short.", "argv": ["ls", "-1"]} if input.action.argv == ["ls", "-l"]

deny contains {"id": "quiet", "reason": "No whoami."} if input.action.program == "whoami"
`

const draft = `package sayso.team

ask contains {"id": "ship", "reason": "It ships."} if input.action.program == "shipit"

rewrite contains {"id": "short", "reason": "Short.", "argv": ["ls", "-a"]} if input.action.argv == ["ls", "-l"]

deny contains {"id": "quiet", "reason": "No whoami."} if input.action.program == "whoami"

allow contains {"id": "seed"} if input.action.program == "seedctl"

ask contains {"id": "status", "reason": "Look first."} if input.action.command == "git status"
`

func TestReplayAndReport(t *testing.T) {
	w := newWorld(t, servertest.Options{
		Policy:    map[string]string{"team.rego": running},
		Configure: func(c *server.Config) { c.Mode.Preset = policy.Careful },
	})
	w.approve("seedctl load", "shipit now", "go test ./...")
	w.reject("Not \x1b[31mproduction.", "seedctl wipe")
	w.approveAtPrompt("seedctl load")
	agent := w.call("")
	for _, text := range []string{"whoami", "whoami -x", "git status", "ls -l", "curl " + w.URL, "cat " + w.PolicyDir + "/../x; touch " + w.PolicyDir + "/x", "echo " + token} {
		call := w.call(text)
		call.SessionId = agent.GetSessionId()
		w.send(call, false)
	}
	exported := sayso(t, 0, "decisions", "export")
	file := write(t, "decisions.jsonl", "\uFEFF"+strings.ReplaceAll(exported, "\n", "\r\n\r\n"))
	draftDir := filepath.Dir(write(t, "team.rego", draft))

	t.Run("the running policy changes nothing, though the server has its own ports, folders and preset", func(t *testing.T) {
		got := saysoJSON(t, &saysov1.Replay{}, "policy", "replay", "--policy", w.PolicyDir, "--from", file, "--fail-on", "looser,stricter,changed")
		want := &saysov1.Replay{Unchanged: int64(strings.Count(exported, "\n") - 1), Inexact: 1}
		if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("a draft", func(t *testing.T) {
		out := sayso(t, 3, "policy", "replay", "--policy", draftDir, "--fail-on", "looser")
		wantText(t, out, "Questions to people: 3 saved, 1 added.", "It would allow 1 call that a person rejected.", "masked or cut: 1.",
			"Looser\n  team.seed: ask -> allow, 7 decisions, 1 rejected by a person\n      seedctl wipe\n        rejected by approver-1: Not ",
			"team.ship: other approvers or quorum", "Stricter\n  team.status: allow -> ask, 1 decision", "Rewritten otherwise\n  team.short")
		if strings.Contains(out, "\x1b") {
			t.Errorf("a reason's escape sequence reached the terminal: %q", out)
		}
	})
	t.Run("filters apply to a file", func(t *testing.T) {
		wantText(t, sayso(t, 0, "policy", "replay", "--policy", draftDir, "--from", file, "--search", "GIT STATUS", "--since", "1h"), "Replayed 1 decision: 0 looser, 1 stricter")
	})
	t.Run("a damaged file does not pass", func(t *testing.T) {
		wantText(t, sayso(t, 1, "policy", "replay", "--from", write(t, "cut.jsonl", "\n"+exported[:40])), "cut.jsonl:2 is not a decision")
		wantText(t, sayso(t, 1, "policy", "replay", "--from", write(t, "odd.jsonl", `{"time": 1}`)), "writes them: unexpected token 1")
		wantText(t, sayso(t, 2, "policy", "replay", "--fail-on", "loose"), "looser, stricter")
	})

	t.Run("report", func(t *testing.T) {
		r := saysoJSON(t, &saysov1.ReportResponse{}, "report")
		if r.GetCalls() != 12 || r.GetWithoutPerson() != 7 || r.GetMedianWait() == nil {
			t.Errorf("want 12 calls, 7 without a person, and a wait: %v", r)
		}
		if q := r.GetQuestions()[0]; q.GetTitle() != "seedctl load" || q.GetAsked() != 2 || q.GetApproved() != 2 {
			t.Errorf("the most asked question is %v", q)
		}
		if diff := cmp.Diff(&saysov1.DenyEffect{Rule: "team.quiet", Denied: 2, SameWall: 1, NextAllowed: 1}, r.GetDenies()[0], protocmp.Transform()); diff != "" {
			t.Error(diff)
		}
		if silent := r.GetSilentRules(); !slices.Contains(silent, "git.force_push") || slices.Contains(silent, "team.short") || slices.Contains(silent, "shell.harmless") {
			t.Errorf("the silent rules are %v", silent)
		}
		wantText(t, sayso(t, 0, "report"), "58.3% were settled without a person", "Most asked", "team.quiet", "Never fired")
	})
	t.Run("a question counts though its agent never came back", func(t *testing.T) {
		call := w.call("forgetctl sync")
		w.send(call, false)
		w.send(call, false)
		r := saysoJSON(t, &saysov1.ReportResponse{}, "report")
		once := func(q *saysov1.Question) bool { return q.GetTitle() == "forgetctl sync" && q.GetAsked() == 1 }
		if r.GetCalls() != 13 || r.GetWithoutPerson() != 7 || !slices.ContainsFunc(r.GetQuestions(), once) {
			t.Errorf("want one more call, and a question: %v", r)
		}
	})
	t.Run("an approver learns nothing of another user's agent", func(t *testing.T) {
		w.gate = saysov1.NewGateServiceClient(w.Conn(w.Token(saysov1.Role_ROLE_AGENT, &saysov1.Caller{Name: "own", User: "user-2"})))
		w.approveAtPrompt(thrice("privatectl sync")...)
		for person, sees := range map[string]bool{"user-2": true, "user-3": false} {
			t.Setenv("SAYSO_TOKEN", w.Approver(person))
			for _, args := range [][]string{{"report"}, {"policy", "suggest"}} {
				if out := sayso(t, 0, args...); strings.Contains(out, "privatectl") != sees {
					t.Errorf("%s got:\n%s", person, out)
				}
			}
		}
	})
}
