package extract_test

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
)

var everyday = []string{
	`grep -n "def proxy_headers" requests/adapters.py`,
	`cd api && go test ./... 2>&1 | tail -20`,
	`git add -A && git commit -m "Move the config"`,
	`sed -n '240,300p' docs/index.md`,
	"cat > a.py <<'T'\nimport os\nprint(os.getcwd())\nT",
}

// longLines make a line of n parts, in each of the ways in which a line grows.
var longLines = map[string]func(n int) string{
	"list":     func(n int) string { return strings.Repeat("cat a && ", n) + "ls" },
	"pipeline": func(n int) string { return strings.Repeat("sort | ", n) + "ls" },
	"operands": func(n int) string { return "cp " + strings.Repeat("a ", n) + "b" },
	"word":     func(n int) string { return "x=1; echo " + strings.Repeat(`"a"$x`, n) },
	"appends":  func(n int) string { return strings.Repeat("echo some text >> a\n", n) },
	"document": func(n int) string { return "cat > a <<T\n" + strings.Repeat("some $text\n", n) + "T" },
	"python": func(n int) string {
		return "python3 - <<'T'\n" + strings.Repeat("p = 'a'; print(len(p), [1, 2])\n", n) + "open(p)\nT"
	},
}

func TestEverydayLinesAllocateLittle(t *testing.T) {
	var total float64
	for _, line := range everyday {
		call := shellCall(line)
		total += testing.AllocsPerRun(100, func() { actionsOf(t, call) })
	}
	if mean := total / float64(len(everyday)); mean > 60 {
		t.Errorf("a line takes %.0f allocations", mean)
	}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(call *action.Call) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		actionsOf(t, call)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	shipped(t)
	for name, line := range longLines {
		if short, long := allocated(shellCall(line(400))), allocated(shellCall(line(4000))); long > 14*short {
			t.Errorf("%s: ten times the line takes %d times the memory", name, long/short)
		}
	}
}

func benchmark(b *testing.B, calls ...*action.Call) {
	t := shipped(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := extract.Actions(t, calls[i%len(calls)]); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	name, ok := testenv.Shared(b, "corpus/everyday.jsonl")
	if !ok {
		b.Skip("no corpus is at hand")
	}
	data, err := os.ReadFile(name)
	if err != nil {
		b.Fatal(err)
	}
	var calls []*action.Call
	for line := range strings.Lines(string(data)) {
		var entry struct{ Command, Cwd string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			b.Fatal(err)
		}
		call := shellCall(entry.Command)
		call.Cwd, calls = entry.Cwd, append(calls, call)
	}
	benchmark(b, calls...)
}

// BenchmarkLength shows linear time as a steady rate in bytes a second.
func BenchmarkLength(b *testing.B) {
	for name, line := range longLines {
		for _, n := range []int{40, 400, 4000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(line(n))))
				benchmark(b, shellCall(line(n)))
			})
		}
	}
}

func BenchmarkLargeWrite(b *testing.B) {
	call := toolCall("Write", `{"file_path":"a","content":"`+strings.Repeat(`some text of the usual length for one line\n`, 120_000)+`"}`)
	b.SetBytes(int64(len(call.Arguments)))
	benchmark(b, call)
}
