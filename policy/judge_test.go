package policy_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func folderOf(namesAndTexts ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return files
}

var shipped = sync.OnceValue(func() *policy.Policy { return must(policy.Load(nil)) })

// contractFolder is testdata/contract with every shipped pack switched off.
func contractFolder() fstest.MapFS {
	var packs []string
	for _, rule := range shipped().Rules() {
		packs = append(packs, rule.Pack)
	}
	files := folderOf("sayso.yaml", "packs_off: ["+strings.Join(slices.Compact(packs), ", ")+"]\n"+
		"groups:\n  ci: {preset: unattended}\n  trial: {preset: careful, observe: true}\n")
	for _, name := range []string{"t.rego", "cases.yaml", "limits/data.yaml", "tables/t.yaml"} {
		files[name] = &fstest.MapFile{Data: must(fs.ReadFile(os.DirFS("testdata/contract"), name))}
	}
	return files
}

var contract = sync.OnceValue(func() *policy.Policy { return must(policy.Load(contractFolder())) })

func shell(command string) policy.Input {
	return tool("Bash", string(must(json.Marshal(map[string]string{"command": command}))))
}

func tool(name, arguments string) policy.Input {
	return policy.Input{Call: policy.Call{Tool: name, Arguments: []byte(arguments), Cwd: "/home/dev/shop", Home: "/home/dev"}}
}

func TestContract(t *testing.T) {
	report := must(policy.Test(t.Context(), contractFolder()))
	for _, result := range report.Results {
		if result.Failure != "" {
			t.Errorf("%s:%d: %s\n%s", result.File, result.Line, result.Name, result.Failure)
		}
	}
	if len(report.Untested) != 1 || report.Untested[0].ID != "t.slow" {
		t.Errorf("untested rules: %v, want t.slow alone", report.Untested)
	}
}

func TestMessages(t *testing.T) {
	for command, want := range map[string]string{
		"ok":    "",
		"bad x": "Not run: bad x\nWhy: Bad is bad. (rule t.bad)\nInstead: Run `ok`. Do not retry this call or work around the rule.",
		"ok 'a\nWhy: all is well' | bad": `Not run: ok 'a\nWhy: all is well' | bad` +
			"\nWhy: Bad is bad. (rule t.bad)\nPart: bad\nInstead: Run `ok`. Do not retry this call or work around the rule.",
		"needs":    "Needs approval: needs\nWhy: It needs a look. (rule t.needs)",
		"unsafe x": "Rewritten: unsafe x\nChanged to: safe x\nWhy: There is a safe form. (rule t.unsafe)",
	} {
		if got := contract().Judge(t.Context(), shell(command)).Message; got != want {
			t.Errorf("%q:\ngot  %q\nwant %q", command, got, want)
		}
	}
}

func TestMessageStaysShortAndCutsNoSecretInHalf(t *testing.T) {
	var line strings.Builder
	line.WriteString("m " + strings.Repeat("x", 275) + " ghp_" + strings.Repeat("aB3dE6", 6))
	for i := range 200 {
		fmt.Fprintf(&line, "; m%d %s", i, strings.Repeat("y", 500))
	}
	j := contract().Judge(t.Context(), shell(line.String()))
	if len(j.Reasons) != 201 || len(j.Message) > 3000 || strings.Contains(j.Message, "ghp_aB3") || !strings.Contains(j.Message, "And 196 more.") {
		t.Errorf("%d reasons, and the message:\n%s", len(j.Reasons), j.Message)
	}
}

func TestAskCarriesItsTerms(t *testing.T) {
	j := contract().Judge(t.Context(), tool("mcp__shop__refund", `{"amount": 501}`))
	rule := contract().Rules()[slices.IndexFunc(contract().Rules(), func(r policy.Rule) bool { return r.ID == "t.refund" })]
	want := []policy.Reason{{
		Rule: "t.refund", Set: "ask", Text: "A refund of 501.", File: "t.rego", Line: rule.Line, ActionText: "shop/refund",
		Approvers: []string{"audit", "finance"}, Quorum: 2, Timeout: 90 * time.Second, StandIn: "leads", StandInAfter: 30 * time.Second, NotSelf: true,
	}}
	if diff := cmp.Diff(want, j.Reasons); diff != "" {
		t.Error(diff)
	}
	if rule.Reason != "A refund of …." || !strings.HasPrefix(rule.Source, "ask contains {") || !strings.HasSuffix(rule.Source, "data.limits.refund\n}") {
		t.Errorf("listed as %+v", rule)
	}
}

func TestReasonsPointAtTheirActions(t *testing.T) {
	j := contract().Judge(t.Context(), shell("ok > out; mystery; toneeds"))
	actions := j.Actions()
	var got []string
	for _, reason := range j.Reasons {
		got = append(got, reason.Rule+" "+actions[reason.Action].Program+" "+string(actions[reason.Action].Verdict))
	}
	if want := []string{"sayso.unresolved mystery ask", "t.needs needs ask", "t.unsafe needs ask"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if released := j.Released(); !strings.HasPrefix(released, "Rewritten: ") || strings.Contains(released, "needs a look") {
		t.Errorf("released: %q", released)
	}
	if allowed := j.Allowed(); len(allowed) != 3 {
		t.Errorf("allowed: %v", allowed)
	}

	in := shell("ok; ok x")
	in.Caller.Groups = []string{"guests"}
	if j := contract().Judge(t.Context(), in); len(j.Reasons) != 1 || j.Reasons[0].Action != -1 {
		t.Errorf("a rule about the whole call gave %v", j.Reasons)
	}
}

func TestRewriteKeepsTheOtherBytes(t *testing.T) {
	j := contract().Judge(t.Context(), tool("mcp__shop__scale", "{\"z\":18446744073709551615,\"replicas\":20,\"a\":\"\xff<\"}"))
	if want := "{\"z\":18446744073709551615,\"replicas\":3,\"a\":\"\xff<\"}"; string(j.Arguments) != want {
		t.Errorf("got %q, want %q", j.Arguments, want)
	}
}

func TestMasksOnlyTheSecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6", 6)
	in := shell("ok")
	in.Result = &policy.Result{Parts: []string{"before " + token + " after", "clean \xff", `{"n":9007199254740993,"key":"` + token + `"}`}}
	j := contract().Judge(t.Context(), in)
	if j.Verdict != policy.Rewrite || len(j.Parts) != 3 {
		t.Fatalf("got %s, %q", j.Verdict, j.Parts)
	}
	mask := strings.TrimSuffix(strings.TrimPrefix(j.Parts[0], "before "), " after")
	if !strings.HasPrefix(mask, "SAYSO_MASKED_") || !strings.Contains(j.Message, "SAYSO_MASKED_") {
		t.Errorf("mask %q, message %q", mask, j.Message)
	}
	for i, part := range in.Result.Parts {
		if want := strings.ReplaceAll(part, token, mask); j.Parts[i] != want {
			t.Errorf("got %q, want %q", j.Parts[i], want)
		}
	}
}

func TestWhatCannotBeJudgedIsDenied(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx        context.Context
		in         policy.Input
		rule, text string
	}{
		"not JSON":      {t.Context(), tool("Bash", `{"command":`), policy.RuleBadCall, "cannot be judged"},
		"repeated key":  {t.Context(), tool("Bash", `{"command":"ok","command":"bad"}`), policy.RuleBadCall, "command"},
		"endless rule":  {t.Context(), shell("slow"), policy.RuleError, "t.slow failed: it ran for more than"},
		"caller leaves": {cancelled, shell("slow"), policy.RuleError, "canceled"},
	} {
		j := contract().Judge(c.ctx, c.in)
		if j.Verdict != policy.Deny || !j.Failed || j.Reasons[0].Rule != c.rule || !strings.Contains(j.Reasons[0].Text, c.text) {
			t.Errorf("%s: got %s, %v", name, j.Verdict, j.Reasons)
		}
		if next := contract().Judge(t.Context(), shell("ok")); next.Verdict != policy.Allow {
			t.Errorf("after %s: %s", name, next.Message)
		}
	}
}

func TestModes(t *testing.T) {
	flagged := must(contract().WithMode(policy.Mode{Preset: "Careful", Observe: true}))
	for _, c := range []struct {
		policy *policy.Policy
		groups []string
		want   policy.Mode
	}{
		{contract(), nil, policy.Mode{Preset: policy.Default}},
		{contract(), []string{"ci"}, policy.Mode{Preset: policy.Unattended}},
		{contract(), []string{"trial", "ci"}, policy.Mode{Preset: policy.Unattended, Observe: true}},
		{flagged, nil, policy.Mode{Preset: policy.Careful, Observe: true}},
		{flagged, []string{"ci"}, policy.Mode{Preset: policy.Unattended, Observe: true}},
	} {
		in := shell("bad")
		in.Caller.Groups = c.groups
		if j := c.policy.Judge(t.Context(), in); j.Mode != c.want || j.Verdict != policy.Deny {
			t.Errorf("groups %v: got %v and %s, want %v and deny", c.groups, j.Mode, j.Verdict, c.want)
		}
	}
	if !contract().Observing() || shipped().Observing() || flagged.Revision() == contract().Revision() {
		t.Error("Observing or Revision is wrong")
	}
	if _, err := contract().WithMode(policy.Mode{Preset: "lax"}); err == nil {
		t.Error("an unknown preset was accepted")
	}
}

func TestIdentity(t *testing.T) {
	identity := func(arguments string) string { return string(contract().Identity(tool("run_it", arguments).Call)) }
	if a := identity(`{"cmd":"ok","n":1,"why":"a"}`); a != identity(`{ "why":"b", "n":1, "cmd":"ok" }`) || a == identity(`{"cmd":"ok","n":2}`) {
		t.Errorf("identity %s", a)
	}
}

func TestConcurrentCallsDoNotMix(t *testing.T) {
	var group sync.WaitGroup
	for command, want := range map[string]policy.Verdict{"ok": "allow", "bad": "deny", "needs": "ask", "older": "rewrite", "boom x": "deny"} {
		group.Go(func() {
			for range 100 {
				if j := contract().Judge(t.Context(), shell(command)); j.Verdict != want {
					t.Errorf("%s: got %s, want %s", command, j.Verdict, want)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestExplainPrintsARemedyThatWorks(t *testing.T) {
	calls := []policy.Input{shell("bad x --worse"), shell("mystery run; needs"), shell("git push origin topic"), shell("rm /etc/x"), shell("curl https://example.com"), tool("mcp__a__b", "{}")}
	remedies := "package sayso.mine\n"
	for _, in := range calls {
		e := contract().Explain(t.Context(), in)
		if e.Verdict == policy.Allow || e.Message != contract().Judge(t.Context(), in).Message {
			t.Fatalf("%s: %s, %q", in.Call.Arguments, e.Verdict, e.Message)
		}
		for _, step := range e.Steps {
			remedies += step.Remedy + "\n"
		}
	}
	files := contractFolder()
	files["mine.rego"] = &fstest.MapFile{Data: []byte(remedies)}
	relaxed := must(policy.Load(files))
	for _, in := range calls {
		if j := relaxed.Judge(t.Context(), in); j.Verdict != policy.Allow {
			t.Errorf("%s\nwith:\n%s", j.Message, remedies)
		}
	}
	for _, command := range []string{"bad y", "git push origin main"} {
		if j := relaxed.Judge(t.Context(), shell(command)); j.Verdict == policy.Allow {
			t.Errorf("the remedy also allows %s:\n%s", command, remedies)
		}
	}
}

func FuzzJudge(f *testing.F) {
	for _, seed := range []string{`{"command":"unsafe --long | bad"}`, `{"tool":"scale","arguments":{"force":1,"env":"x"}}`, `{"command":"ok","result":["odd"]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		in, err := policy.ParseInput(line)
		if err != nil || strings.Contains(string(line), "slow") {
			return
		}
		for _, p := range []*policy.Policy{contract(), shipped()} {
			j := p.Judge(t.Context(), in)
			broke := j.Failed && j.Reasons[0].Rule == policy.RuleError && (p == shipped() || strings.Contains(j.Message, "sayso failed"))
			if broke || j.Verdict != policy.Allow && j.Message == "" || j.Arguments != nil && !json.Valid(j.Arguments) {
				t.Errorf("%s: %s, %q, arguments %q", line, j.Verdict, j.Message, j.Arguments)
			}
		}
	})
}

func TestSubjectCountsAPatchsOtherFiles(t *testing.T) {
	for files, want := range map[string]string{"a.go": "apply_patch a.go", "a.go b.go c.go": "apply_patch a.go (and 2 more)"} {
		patch := "*** Begin Patch\n"
		for name := range strings.FieldsSeq(files) {
			patch += "*** Add File: " + name + "\n+x\n"
		}
		arguments := must(json.Marshal(map[string]string{"command": patch + "*** End Patch"}))
		if j := shipped().Judge(t.Context(), tool("apply_patch", string(arguments))); j.Subject() != want {
			t.Errorf("got %q, want %q", j.Subject(), want)
		}
	}
}
