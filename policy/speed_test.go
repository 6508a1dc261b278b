package policy_test

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
)

// ordinary are calls of the kinds that make up most of an agent's day.
var ordinary = []policy.Input{
	shell("git status --short && git diff --stat"),
	shell("cd api && go test ./... 2>&1 | tail -20"),
	shell(`grep -rn "func main" cmd | head -5`),
	shell("sed -n 1,80p src/app.py"),
	shell("ls -la src; cat README.md"),
	shell("mkdir -p out && npm test > out/test.log"),
	shell("git push origin topic"),
	tool("Edit", `{"file_path": "src/app.py", "old_string": "a", "new_string": "b"}`),
}

// everyday returns real agents' commands if they are at hand.
func everyday(tb testing.TB) (calls []policy.Input) {
	path, ok := testenv.Shared(tb, "corpus/everyday.jsonl")
	if !ok {
		return ordinary
	}
	for line := range bytes.Lines(must(os.ReadFile(path))) {
		calls = append(calls, must(policy.ParseInput(line)))
	}
	return calls
}

// withRules returns a policy with n more rules, of the forms that the index knows.
func withRules(n int) *policy.Policy {
	forms := []string{
		`input.action.program == "tool%d"; "--force" in input.action.flags`,
		`input.action.program == "git"; "--flag%d" in input.action.flags`,
		`input.action.program == "go"; input.action.subcommand in {"a%[1]d", "b%[1]d"}`,
		`input.action.kind == "read"; startswith(input.action.relative, "src/part%d/")`,
		`input.action.kind == "write"; glob.match("out/part%d/*", ["/"], input.action.relative)`,
	}
	var text strings.Builder
	text.WriteString("package sayso.many\n")
	for i := range n {
		fmt.Fprintf(&text, "deny contains {\"id\": \"r%d\", \"reason\": \"No.\"} if { %s }\n", i, fmt.Sprintf(forms[i%len(forms)], i))
	}
	return must(policy.Load(folderOf("many.rego", text.String())))
}

func judgeEach(b *testing.B, p *policy.Policy, calls []policy.Input) {
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		p.Judge(b.Context(), calls[i%len(calls)])
	}
}

func BenchmarkJudge(b *testing.B) { judgeEach(b, shipped(), everyday(b)) }

func BenchmarkRules(b *testing.B) {
	for _, n := range []int{50, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) { judgeEach(b, withRules(n), everyday(b)) })
	}
}

func BenchmarkResult(b *testing.B) {
	in := shell("go test ./...")
	in.Result = &policy.Result{Parts: []string{strings.Repeat("ok  \texample.com/shop/internal/cart\t0.012s\n", 25_000)}}
	b.SetBytes(int64(len(in.Result.Parts[0])))
	judgeEach(b, shipped(), []policy.Input{in})
}

func BenchmarkLoad(b *testing.B) {
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	before := live()
	var p *policy.Policy
	for b.Loop() {
		p = must(policy.Load(nil))
	}
	b.ReportMetric(live()-before, "MB-kept")
	runtime.KeepAlive(p)
}

func skipUnderRace(t *testing.T) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector empties pools at random, so allocations mean nothing")
	}
}

func TestAllocations(t *testing.T) {
	skipUnderRace(t)
	perCall := func(p *policy.Policy) float64 {
		return testing.AllocsPerRun(20, func() {
			for _, in := range ordinary {
				p.Judge(t.Context(), in)
			}
		}) / float64(len(ordinary))
	}
	few, many := perCall(shipped()), perCall(withRules(1000))
	t.Logf("%.0f allocations a call; %.0f with 1,000 more rules", few, many)
	if few > 60 || many > few+5 {
		t.Error("want at most 60, however many rules there are")
	}
}

func TestLargeArgumentIsNotConvertedForRulesThatDoNotReadIt(t *testing.T) {
	// The first rule is evaluated by closures, the second by OPA.
	p := must(policy.Load(folderOf("a.rego", `package sayso.a
deny contains {"id": "a", "reason": "No."} if input.call.arguments.mode == "x"
deny contains {"id": "b", "reason": "No."} if { input.action.name == "store"; walk(input.call.arguments.mode, [_, "y"]) }`)))
	cost := func(megabytes int) float64 {
		in := tool("store", `{"mode": "y", "rows": "`+strings.Repeat("data ", megabytes<<20/5)+`"}`)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		j := p.Judge(t.Context(), in)
		runtime.ReadMemStats(&after)
		if j.Verdict != policy.Deny || j.Failed {
			t.Fatal(j.Message)
		}
		return float64(after.TotalAlloc-before.TotalAlloc) / (1 << 20)
	}
	if perMegabyte := (cost(5) - cost(1)) / 4; perMegabyte > 2.5 {
		t.Errorf("each megabyte of the argument is copied %.1f times", perMegabyte)
	}
}
