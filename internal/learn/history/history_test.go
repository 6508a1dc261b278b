package history_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/server/servertest"
)

func TestManyWorkersKeepTheOrderAndStopWhenTold(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	const n = 2000
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `{"id":"%d","verdict":"VERDICT_ALLOW","title":"%1000s"}`+"\n", i, "")
	}
	path := filepath.Join(t.TempDir(), "decisions.jsonl")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	source, next, share := history.FromFile(path, nil), 0, 0.0
	source.Progress = func(_ int64, done float64) { share = done }
	err := history.Map(t.Context(), source, 4, (*saysov1.Decision).GetId, func(e history.Entry, id string) {
		if id != strconv.Itoa(next) || e.GetId() != id {
			t.Errorf("got %s with %s, want %d", e.GetId(), id, next)
		}
		next++
	})
	if err != nil || next != n || share != 1 {
		t.Errorf("visited %d of %d, a share of %v: %v", next, n, share, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := source.Each(ctx, func(history.Entry) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read ended with %v", err)
	}
}

func TestTextThatLooksLikeAnEmptyMemberSurvives(t *testing.T) {
	path := filepath.Join(t.TempDir(), "decisions.jsonl")
	line := `{"message":"","id":"1","stop":false,"title":"\"a\":0,\"b\":\"\",\\","answers":[],"verdict":"VERDICT_ALLOW","told":false}`
	if err := os.WriteFile(path, []byte(line), 0o600); err != nil {
		t.Fatal(err)
	}
	var title string
	err := history.FromFile(path, nil).Each(t.Context(), func(e history.Entry) { title = e.GetTitle() })
	if want := `"a":0,"b":"",\`; err != nil || title != want {
		t.Errorf("the title is %s (%v), want %s", title, err, want)
	}
}

// shortPages reads a real server two decisions at a time.
type shortPages struct{ client saysov1.DecisionServiceClient }

func (s shortPages) List(ctx context.Context, req *saysov1.DecisionServiceListRequest) (*saysov1.DecisionServiceListResponse, error) {
	req.Limit = 2
	return s.client.List(ctx, req)
}

func TestAnswersOnLaterPagesAndTheBoundOnWork(t *testing.T) {
	server := servertest.Start(t, servertest.Options{})
	gate := saysov1.NewGateServiceClient(server.Conn(server.Agent("agent-1")))
	var calls []*saysov1.ToolCall
	for i := range 5 {
		calls = append(calls, &saysov1.ToolCall{SessionId: "s", Tool: "tool" + strconv.Itoa(i)})
		if _, err := gate.CheckCall(t.Context(), &saysov1.CheckCallRequest{Call: calls[i], Seam: &saysov1.Seam{Prompt: true}}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := gate.CheckResult(t.Context(), &saysov1.CheckResultRequest{Call: calls[0], Result: &saysov1.ToolResult{}}); err != nil {
		t.Fatal(err)
	}
	record, filter := shortPages{saysov1.NewDecisionServiceClient(server.Conn(server.AdminToken))}, &saysov1.DecisionFilter{Phase: saysov1.Phase_PHASE_CALL}
	var approved []string
	err := history.FromServer(record, filter).Each(t.Context(), func(e history.Entry) {
		if e.Approved() {
			approved = append(approved, e.GetCall().GetTool())
		}
	})
	if err != nil || fmt.Sprint(approved) != "[tool0]" {
		t.Errorf("approved %v (%v), want tool0 alone", approved, err)
	}
	for limit, cut := range map[int64]bool{3: true, 5: false} {
		_, coverage, err := history.Latest(t.Context(), record, filter, limit, 1<<20)
		if err != nil || coverage.GetDecisions() != limit || coverage.GetCut() != cut || (coverage.GetSince() != nil) != cut {
			t.Errorf("with a limit of %d the coverage is %v (%v)", limit, coverage, err)
		}
	}
}
