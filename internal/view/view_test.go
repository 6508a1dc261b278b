package view_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/view"
)

// poison puts an escape sequence in every string of a message, whatever fields it comes to have.
func poison(m protoreflect.Message) {
	text := protoreflect.ValueOfString("x\x1b]0;title\a\r\u202e\nCall  ls")
	for i := range m.Descriptor().Fields().Len() {
		switch f := m.Descriptor().Fields().Get(i); {
		case f.IsMap():
		case f.Kind() == protoreflect.StringKind && f.IsList():
			m.Mutable(f).List().Append(text)
		case f.Kind() == protoreflect.StringKind:
			m.Set(f, text)
		case f.Message() != nil && f.IsList():
			poison(m.Mutable(f).List().AppendMutable().Message())
		case f.Message() != nil:
			poison(m.Mutable(f).Message())
		}
	}
}

func TestNoFieldReachesTheTerminalRaw(t *testing.T) {
	reply, found := &saysov1.ResolveResponse{}, &saysov1.DecisionServiceGetResponse{}
	poison(reply.ProtoReflect())
	poison(found.ProtoReflect())
	found.Decision.Arguments = `{"k\u001b":"\u001b]0;title\u0007\nCall  ls","list":["` + "\u202e" + `"]}`
	sheet := view.Sheet{Width: 40}
	sheet.Approval(reply.GetApproval())
	sheet.Decision(found.GetDecision(), found.GetEvents())
	text := sheet.String() + view.DecisionRow(found.GetDecision()) + strings.Join(view.Outcome(reply), "\n")
	text = regexp.MustCompile(`\x1b\[\d*m`).ReplaceAllString(text, "")
	if strings.ContainsAny(text, "\x1b\a\r\u202e") || strings.Contains(text, "\nCall  ls") {
		t.Errorf("raw text got through:\n%q", text)
	}
	for _, line := range sheet.Lines {
		if ansi.StringWidth(line) > sheet.Width {
			t.Errorf("a line would be cut off: %q", line)
		}
	}
}

func TestApprovalCard(t *testing.T) {
	sheet := view.Sheet{Width: 44}
	sheet.Approval(&saysov1.Approval{
		Title: "make deploy", Summary: []string{"runs make deploy"}, Claim: "Harmless",
		Caller:       &saysov1.Caller{Name: "laptop", User: "dev-1"},
		Reasons:      []*saysov1.Reason{{Rule: "team.deploy", Text: "Deploys need a second pair of eyes."}},
		Requirements: []*saysov1.Requirement{{Groups: []string{"release"}, Quorum: 2}},
		Call: &saysov1.ToolCall{
			Tool: "Bash", Cwd: "/w", Workspace: "/w", Subagent: "ops",
			Arguments: `{"id":9007199254740993,"command":"cd x\nmake deploy` + strings.Repeat(" ", 40) + `; halt"}`,
		},
	})
	want := `Call       make deploy
Effects    runs make deploy
Why        Deploys need a second pair of
           eyes. (rule team.deploy)
Claim      The agent says: "Harmless"
Agent      laptop for dev-1, sub-agent ops
Workspace  /w
Needs      2 approvers from release

Arguments of Bash
│ id: 9007199254740993
│ command:
│   cd x
│   make deploy` + strings.Repeat(" ", 29) + `
┆            ; halt
`
	if diff := cmp.Diff(want, ansi.Strip(sheet.String())); diff != "" {
		t.Error(diff)
	}
}

func TestDeadlineIsTheRealOne(t *testing.T) {
	now := time.Now()
	for leaves, want := range map[time.Duration]string{
		10 * time.Minute: "expires in 10m00s",
		50 * time.Second: "expires in 10m00s; the agent waits 50s more",
		-time.Second:     "expires in 10m00s; the agent gets the answer if it asks again",
	} {
		a := &saysov1.Approval{
			State:    saysov1.ApprovalState_APPROVAL_STATE_PENDING,
			Deadline: timestamppb.New(now.Add(10 * time.Minute)), CallerDeadline: timestamppb.New(now.Add(leaves)),
		}
		if got := view.Deadline(a, now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
