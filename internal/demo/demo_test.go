package demo_test

import (
	"os"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/demo"
)

// play runs the demo and checks that its output holds the parts, in order.
func play(t *testing.T, config demo.Config, parts ...string) string {
	t.Helper()
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("BROWSER", "false")
	var out strings.Builder
	config.Out = &out
	if err := demo.Run(t.Context(), config); err != nil {
		t.Fatalf("%v\n%s", err, out.String())
	}
	rest := out.String()
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of place in:\n%s", part, out.String())
		}
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("the demo left %v behind", left)
	}
	return out.String()
}

func TestWithNoTerminalItEndsByItself(t *testing.T) {
	play(t, demo.Config{}, "ALLOW", "DENY", "Instead:", "REWRITE", "pnpm test", "postgres://shop:SAYSO_MASKED_password_",
		"ASK", "scripted", "DENY  by person", "Use String.padStart.", "result of tail", "Next")
}

func TestAPersonAnswers(t *testing.T) {
	typed := strings.NewReader("\nwhat\no\nr\r\nNot that one.\n\n")
	out := play(t, demo.Config{In: typed}, "ASK", "http://127.0.0.1:", "DENY  by person", "Not that one.", "Next", "open the dashboard")
	if strings.Contains(out, "is scripted") {
		t.Error("a person's answer is called scripted")
	}
}
