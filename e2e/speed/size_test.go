//go:build e2e && linux

package speed

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// BenchmarkSizes times large calls and results, from the SDK to the record and back.
func BenchmarkSizes(b *testing.B) {
	g := startGate(b, "SQLite")
	client, code := g.Client(g.token), testenv.Sources(b)
	opts := sayso.Options{Seam: sayso.Seam{ReplaceResult: true, ShowReason: true}}
	call := func(tool string, arguments map[string]string) sayso.Call {
		text, err := json.Marshal(arguments)
		must(b, err)
		return sayso.Call{Tool: tool, Arguments: text, Cwd: "/home/dev/project"}
	}
	before := func(c sayso.Call) func() sayso.Decision {
		return func() sayso.Decision { return client.CheckCall(b.Context(), c, opts) }
	}
	after := func(text string) func() sayso.Decision {
		c, result := call("Bash", map[string]string{"command": "make"}), sayso.TextResult(text)
		return func() sayso.Decision { return client.CheckResult(b.Context(), c, result, opts) }
	}
	shapes := []struct {
		name  string
		check func(text string) func() sayso.Decision
	}{
		{"a file write", func(text string) func() sayso.Decision {
			return before(call("Write", map[string]string{"file_path": "a.go", "content": text}))
		}},
		{"a patch", func(text string) func() sayso.Decision {
			patch := "*** Begin Patch\n*** Add File: a.go\n+" + strings.ReplaceAll(text, "\n", "\n+") + "\n*** End Patch"
			return before(call("apply_patch", map[string]string{"command": patch}))
		}},
		{"a result", after},
		{"a result with a secret", func(text string) func() sayso.Decision { return after("DB_PASSWORD=hunter22\n" + text) }},
	}

	rows := []string{"\t50 KB\t500 KB\t5 MB\tsteepest step"}
	for _, shape := range shapes {
		var checks []func() sayso.Decision
		for size := 50_000; size <= 5_000_000; size *= 10 {
			checks = append(checks, shape.check(strings.ToValidUTF8(strings.Repeat(code, size/len(code)+1)[:size], "")))
		}
		times := make([]sample, len(checks))
		for range 3 * *rounds {
			for i, check := range checks {
				start := time.Now()
				if d := check(); !d.Allowed() {
					b.Fatalf("%s: %s", shape.name, d.Message)
				}
				times[i] = append(times[i], time.Since(start))
			}
		}
		small, medium, large := times[0].quantile(.5), times[1].quantile(.5), times[2].quantile(.5)
		rows = append(rows, fmt.Sprintf("%s\t%v\t%v\t%v\t%.1fx", shape.name, small, medium, large, max(ratio(medium, small), ratio(large, medium))))
	}
	table("Sizes, p50", rows...)
}
