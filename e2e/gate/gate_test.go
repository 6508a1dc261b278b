//go:build e2e

// Package gate_test follows calls through a real server process, on both stores.
package gate_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func TestAWaitingHookOutlivesKill9(t *testing.T) {
	rig.EachStore(t, func(t *testing.T, opts rig.Options) {
		srv := rig.Start(t, opts)
		agent, approver := srv.As(srv.Token("agent", "agent")), srv.As(srv.Token("approver", "approver-1"))
		hook := agent.Command(t.Context(), "sayso-hook", "claude-code")
		var answer strings.Builder
		hook.Stdout, hook.Stdin = &answer, strings.NewReader(
			`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/srv/project","tool_name":"Bash","tool_input":{"command":"npm install left-pad"}}`)
		if err := hook.Start(); err != nil {
			t.Fatal(err)
		}
		var pending struct{ ID string }
		testenv.Eventually(t, "the approval", func() bool {
			return json.Unmarshal([]byte(approver.Sayso("approvals", "list", "--json")), &pending) == nil
		})

		srv.Restart()
		approver.Sayso("approvals", "approve", pending.ID)
		if err := hook.Wait(); err != nil || !strings.Contains(answer.String(), `"permissionDecision":"allow"`) {
			t.Fatalf("the hook ended with %v and answered %s", err, &answer)
		}
		if again := approver.Run("", "sayso", "approvals", "reject", pending.ID); again.Code == 0 || !strings.Contains(again.Stderr, "approver-1") {
			t.Errorf("a second answer gave %+v", again)
		}
		if record := approver.Sayso("decisions", "list", "--json"); strings.Contains(record, "\n") || !strings.Contains(record, pending.ID) {
			t.Errorf("want one decision on the approval, got %s", record)
		}
	})
}

func TestEveryCallComesOutOfWatchOnce(t *testing.T) {
	path, ok := testenv.Shared(t, "corpus/everyday.jsonl")
	if !ok {
		path = filepath.Join(testenv.Root(t), "e2e", "speed", "testdata", "commands.jsonl")
	}
	calls := rig.ReadCalls(t, path)
	rig.EachStore(t, func(t *testing.T, opts rig.Options) {
		srv := rig.Start(t, opts)
		agent := srv.Client(srv.Token("agent", "agent"))
		watch, err := saysov1.NewDecisionServiceClient(srv.Conn(srv.AdminToken)).Watch(t.Context(), &saysov1.DecisionServiceWatchRequest{FromStart: true})
		if err != nil {
			t.Fatal(err)
		}
		returned := make([]string, len(calls))
		var group errgroup.Group
		group.SetLimit(8)
		for n, in := range calls {
			group.Go(func() error {
				call := sayso.Call{SessionID: fmt.Sprint(n / 10), Tool: in.Call.Tool, Arguments: in.Call.Arguments, Cwd: in.Call.Cwd, Home: in.Call.Home}
				d := agent.CheckCall(t.Context(), call, sayso.Options{Wait: sayso.NoWait})
				if returned[n] = d.Detail.GetId(); d.Detail.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_ERROR {
					return fmt.Errorf("call %d: %s", n, d.Message)
				}
				return d.Err
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
		// A last call marks the end, so that a decision too many would show.
		last := agent.CheckCall(t.Context(), sayso.Call{Tool: "Bash", Arguments: []byte(`{"command":"pwd"}`)}, sayso.Options{}).Detail.GetId()
		watched := map[string]int{}
		for watched[last] == 0 {
			message, err := watch.Recv()
			if err != nil {
				t.Fatal(err)
			}
			if d := message.GetDecision(); d != nil {
				watched[d.GetId()]++
			}
		}
		for n, id := range returned {
			if watched[id] != 1 {
				t.Fatalf("call %d came out %d times", n, watched[id])
			}
		}
		if len(watched) != len(calls)+1 {
			t.Fatalf("%d decisions came out for %d calls", len(watched)-1, len(calls))
		}
	})
}
