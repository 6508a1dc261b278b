//go:build e2e && linux

package speed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
)

// BenchmarkHooks times whole programs from start to exit, which is what a user waits for.
func BenchmarkHooks(b *testing.B) {
	p, err := policy.Load(nil)
	must(b, err)
	// A call that waits for a person would measure the person.
	var calls []policy.Input
	for _, in := range loadCorpus(b) {
		if p.Judge(b.Context(), in).Verdict != policy.Ask {
			calls = append(calls, in)
		}
	}
	payload := func(n int) []byte {
		c := calls[n%len(calls)].Call
		text, err := json.Marshal(map[string]any{
			"hook_event_name": "PreToolUse", "session_id": fmt.Sprint("s", n/50), "tool_use_id": fmt.Sprint("c", n),
			"cwd": c.Cwd, "permission_mode": "default", "tool_name": c.Tool, "tool_input": json.RawMessage(c.Arguments),
		})
		must(b, err)
		return text
	}

	type program struct {
		name    string
		every   int // it takes one turn in this many
		command func(n int) (*exec.Cmd, []byte)
	}
	_, floorAddr := startFloor(b)
	floor := buildFloor(b, "client")
	programs := []program{{"one empty gRPC call", 1, func(n int) (*exec.Cmd, []byte) { return exec.Command(floor, floorAddr), payload(n) }}}
	gates := []gate{startGate(b, "SQLite"), startGate(b, "Redis")}
	for _, g := range gates {
		programs = append(programs, program{"sayso-hook, " + g.store, 1, func(n int) (*exec.Cmd, []byte) {
			return g.As(g.token).Command(b.Context(), "sayso-hook", "claude-code"), payload(n)
		}})
	}
	rival := testenv.Program(b, filepath.Join("..", "cc-safety-net", "node_modules", ".bin", "cc-safety-net"), "run `make bench`")
	programs = append(programs,
		program{"cc-safety-net", 10, func(n int) (*exec.Cmd, []byte) { return exec.Command(rival, "hook", "--claude-code"), payload(n) }},
		program{"opa eval", 10, prepareOPA(b, calls).eval})

	home, runs := b.TempDir(), int(100*float64(*rounds)*turn.Seconds())
	times := make([]sample, len(programs))
	for n := range runs {
		for k := range programs {
			i := (n + n/10 + k) % len(programs) // Nobody always follows the same program.
			if n%programs[i].every != 0 {
				continue
			}
			cmd, stdin := programs[i].command(n * 37)
			if cmd.Env == nil {
				cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
			}
			cmd.Stdin = bytes.NewReader(stdin)
			start := time.Now()
			out, err := cmd.CombinedOutput()
			if times[i] = append(times[i], time.Since(start)); err != nil {
				b.Fatalf("%s: %v\n%s", programs[i].name, err, out)
			}
		}
	}
	for _, g := range gates {
		listed := g.As(g.AdminToken).Sayso("decisions", "list", "--json", "--limit", "0")
		if n := bytes.Count([]byte(listed), []byte("\n")) + 1; n != runs {
			b.Fatalf("%s recorded %d decisions for %d runs", g.store, n, runs)
		}
	}
	rows := []string{"\tp50\tp99\tof the floor\tof sayso-hook"}
	for i, t := range times {
		rows = append(rows, fmt.Sprintf("%s\t%v\t%v\t%.2fx\t%.1fx", programs[i].name, t.quantile(.5), t.quantile(.99),
			ratio(t.quantile(.5), times[0].quantile(.5)), ratio(t.quantile(.5), times[1].quantile(.5))))
	}
	table(fmt.Sprintf("Start to exit, %d runs", runs), rows...)
}
