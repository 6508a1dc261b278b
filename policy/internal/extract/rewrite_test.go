package extract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
)

// rewrite gives every exec whose argv holds the word old the words that replace it.
func rewrite(tb testing.TB, call *action.Call, old string, replacement ...string) (string, error) {
	tb.Helper()
	var edits []extract.Edit
	for _, a := range actionsOf(tb, call) {
		if a.Exec == nil {
			continue
		}
		if at := slices.Index(a.Exec.Argv, old); at >= 0 {
			edits = append(edits, extract.Edit{Command: a.Exec, Argv: slices.Replace(slices.Clone(a.Exec.Argv), at, at+1, replacement...)})
		}
	}
	arguments, err := extract.Rewrite(shipped(tb), call, edits...)
	return string(arguments), err
}

func TestRewrite(t *testing.T) {
	for _, c := range []struct {
		line, old   string
		replacement []string
		want        string
	}{
		{`cd a && sudo tool  -f "$b" 'c' 2>&1 | tail # x`, "-f", []string{"--safe"}, `cd a && sudo tool  --safe "$b" 'c' 2>&1 | tail # x`},
		{`tool -f >log a`, "-f", nil, `tool >log a`},
		{`tool a`, "a", []string{"a", "it's; $(x)", ""}, `tool a 'it'\''s; $(x)' ''`},
		{`X=1 tool *.go`, "tool", []string{"timeout", "60", "tool"}, `X=1 timeout 60 tool *.go`},
		{`tool {a,b} c`, "b", []string{"d"}, `tool a d c`},
		{`bash -c "tool -f 'a b'"`, "-f", []string{"-g"}, `bash -c 'tool -g '\''a b'\'''`},
		{`for b in x y; do tool -f $b; done`, "-f", []string{"-g"}, `for b in x y; do tool -g $b; done`},
		{`cd a; tool -f; echo "$(tool -f)"`, "-f", []string{"-g"}, `cd a; tool -g; echo "$(tool -g)"`},
		{"tool \\\n  -f \\\n  a <<T\né\nT", "-f", []string{"-g"}, "tool \\\n  -g \\\n  a <<T\né\nT"},
	} {
		got, err := rewrite(t, shellCall(c.line), c.old, c.replacement...)
		want, _ := extract.Identity(shipped(t), shellCall(c.want))
		if got != string(want) || err != nil {
			t.Errorf("%s\n got: %s, %v\nwant: %s", c.line, got, err, want)
		}
	}
}

func TestRewriteKeepsTheOtherArguments(t *testing.T) {
	for _, arguments := range []string{
		"{ \"z\": 12345678901234567890,\n \"command\": \"npm ci\", \"a\": \"\xff\\u0041\" }",
		`{"command":["bash","-c","npm ci"],"timeout":1}`,
	} {
		got, err := rewrite(t, toolCall("shell", arguments), "ci", "test")
		if want := strings.Replace(arguments, "ci", "test", 1); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestRewriteRefuses(t *testing.T) {
	for _, c := range []struct {
		line, old   string
		replacement []string
	}{
		{"echo 'tool -f' | sh", "-f", []string{"-g"}},
		{"echo -f | xargs tool x", "x", []string{"y"}},
		{`sh -c "tool -f $x"`, "-f", []string{"-g"}},
		{"for b in x y; do tool $b; done", "x", []string{"z"}},
		{"tool", "tool", nil},
		{"tool a", "tool", []string{"A=1", "other"}},
	} {
		if got, err := rewrite(t, shellCall(c.line), c.old, c.replacement...); err == nil {
			t.Errorf("%s was rewritten to %s", c.line, got)
		}
	}
}
