package redact_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/redact"
)

func TestArgumentsAreCutToValidJSONAtEveryOffset(t *testing.T) {
	for pad := range 12 {
		text := `{"content":"` + strings.Repeat("a", pad) + strings.Repeat(`é\u00e9\"\\`, 500) + `","path":"/kept","n":1}`
		cp := redact.Copier{Limit: 400, Fidelity: &saysov1.Fidelity{}}
		got := cp.Arguments(text)
		if len(got) > 400 || !json.Valid([]byte(got)) || !strings.HasSuffix(got, `…","path":"/kept","n":1}`) || !cp.Fidelity.GetCut() {
			t.Fatalf("pad %d: got %s, %v", pad, got, cp.Fidelity)
		}
	}
}

func TestASecretAcrossTheCutIsStillMasked(t *testing.T) {
	cp := redact.Copier{Limit: 40, Fidelity: &saysov1.Fidelity{}}
	result := &saysov1.ToolResult{Parts: []*saysov1.Part{{}, {}}}
	got := cp.Result(result, []string{"the token is ghp_" + strings.Repeat("aB3dE6gH9", 4), "more"})
	if strings.Contains(got.String(), "aB3") || !cp.Fidelity.GetMasked() || !cp.Fidelity.GetCut() {
		t.Fatalf("got %v, %v", got, cp.Fidelity)
	}
}

func FuzzArguments(f *testing.F) {
	f.Add(`{"a":"` + strings.Repeat("x", 300) + `"}`)
	f.Add(`[` + strings.Repeat("1,", 300) + `1]`)
	f.Add(strings.Repeat("\xff\"\\u", 100))
	f.Fuzz(func(t *testing.T, text string) {
		cp := redact.Copier{Limit: 128, Fidelity: &saysov1.Fidelity{}}
		got := cp.Arguments(text)
		if exact := !cp.Fidelity.GetCut() && !cp.Fidelity.GetMasked(); len(got) > 128 || !utf8.ValidString(got) || exact != (got == text) {
			t.Fatalf("%q gave %q, %v", text, got, cp.Fidelity)
		}
	})
}
