package match

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
)

var pools = map[string][]string{
	"WORD": {"git", "rm", "go", "push", "log", ".env"},
	"FLAG": {"-f", "-r", "--force", "--always"},
	"KIND": {"exec", "read", "write", "fetch", "tool"},
	"PATH": {"/w/", "/w/.env", "/w/git", "/etc/a/rm", "", "/w/é.ENV"},
}

var placeholder = regexp.MustCompile(`\b(WORD|FLAG|KIND|PATH|V)\b`)

type generator struct{ *rand.Rand }

func oneOf[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) some(pool string) (values []string) {
	for range g.IntN(4) {
		values = append(values, oneOf(g, pools[pool]...))
	}
	return values
}

func (g generator) fill(template string, variable int) string {
	return placeholder.ReplaceAllStringFunc(template, func(name string) string {
		if name == "V" {
			return fmt.Sprint("v", variable)
		}
		return strconv.Quote(oneOf(g, pools[name]...))
	})
}

// rules returns a rule for each template alone, and then as many again that join several.
func (g generator) rules(templates []string) (rules []string) {
	for i := range 2 * len(templates) {
		body := []string{g.fill(templates[i%len(templates)], 0)}
		for n := 1; i >= len(templates) && n <= 1+i%2; n++ {
			body = append(body, g.fill(oneOf(g, templates...), n))
		}
		head := oneOf(g, `"fixed"`, `{"id": "a", "kind": input.action.kind}`, `[h.tier]`)
		if strings.HasPrefix(body[0], "some v0") || strings.HasPrefix(body[0], "v0 :=") {
			head = "[v0]"
		}
		rules = append(rules, fmt.Sprintf("r%d contains %s if {\n\t%s\n}", i, head, strings.Join(body, "\n\t")))
	}
	return rules
}

func (g generator) action() *action.Action {
	word := func() string { return oneOf(g, pools["WORD"]...) }
	a := &action.Action{Kind: oneOf(g, action.Exec, action.Exec, action.Exec, action.Read, action.Write, action.Fetch, action.Tool), Source: word()}
	switch a.Kind {
	case action.Exec:
		a.Exec = &action.Command{
			Program: word(), Subcommand: word(), Understood: g.IntN(2) == 0, Flags: g.some("FLAG"), Argv: append(g.some("WORD"), g.some("FLAG")...),
			Push: action.Push{Force: g.IntN(3) == 0, Branches: g.some("WORD")},
		}
		if g.IntN(2) == 0 {
			a.Exec.Env, a.Exec.Values = []action.Pair{{Name: "HOME", Value: "/"}}, []action.Pair{{Name: oneOf(g, pools["FLAG"]...), Value: word()}}
		}
	case action.Fetch:
		a.Fetch = &action.Request{Path: oneOf(g, pools["PATH"]...)}
	case action.Tool:
		a.Tool = &action.ToolUse{Name: word()}
	default:
		a.File = &action.File{Path: oneOf(g, pools["PATH"]...), Name: word(), InWorkspace: g.IntN(2) == 0}
	}
	return a
}

type result string

func (r result) Text() string          { return string(r) }
func (r result) IsError() bool         { return false }
func (r result) SecretKinds() []string { return strings.Fields(string(r))[1:] }

func (g generator) facts() *document.Facts {
	return &document.Facts{
		Call: action.Call{Tool: oneOf(g, "Bash", "Read"), Arguments: []byte(oneOf(g,
			``, `[1]`, `{"word":"git","n":1,"zero":2,"list":[2,3,"git"],"inner":{"on":true}}`, `{"word":"rm","n":1.0,"zero":0,"list":[]}`,
			`{"word":7,"n":9007199254740993,"list":{"a":2},"inner":{"on":false}}`, `{"word":["go"],"n":null,"list":"git","inner":1}`, `{"word":"12"}`))},
		User: oneOf(g, "dev", ""), Groups: oneOf(g, nil, []string{"staff"}), Labels: oneOf(g, nil, []string{"t.seen"}),
		Counts: oneOf(g, nil, map[string]int{"denied": 1, "t.seen": 2}), Ports: oneOf(g, nil, []int{7471}),
		Now: time.Date(2026, 1, 1+g.IntN(3), 0, 0, 0, 0, time.UTC), Result: oneOf[document.Result](g, nil, result("git"), result("rm token")),
	}
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// subject is a rule, ready for both evaluators.
type subject struct {
	text  string
	rule  *Rule
	plain rego.PreparedEvalQuery
}

func compileSubjects(t *testing.T, imports string, texts []string) (*Program, *Index, []subject) {
	compiler, err := ast.CompileModules(map[string]string{
		"helpers.rego": readFile(t, "testdata/helpers.rego"),
		"rules.rego":   "package t\nimport data.h\n" + imports + strings.Join(texts, "\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	data, _ := ast.MustParseTerm(`{"base": {"names": ["git", "go"], "limits": {"git": 1, "rm": 2}}}`).Value.(ast.Object)
	program := New(compiler, data)
	var subjects []subject
	var rules []*Rule
	for i, source := range compiler.Modules["rules.rego"].Rules {
		plain, err := rego.New(rego.Query(source.Ref().String()), rego.Compiler(compiler), rego.Store(program.store), rego.StrictBuiltinErrors(true)).
			PrepareForEval(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		rules = append(rules, program.Add(source))
		subjects = append(subjects, subject{texts[i], rules[i], plain})
	}
	return program, NewIndex(rules), subjects
}

// TestAgreesWithOPA holds the closures, the index, the memos and the partial input for the fallback to plain
// OPA, with its own index off and the whole input. They may differ in one way only: a rule whose plain tests
// fail is skipped, even if an earlier expression would have been an error.
func TestAgreesWithOPA(t *testing.T) {
	expressions := readFile(t, "testdata/expressions.txt")
	t.Run("v1", func(t *testing.T) { agree(t, "", expressions) })
	t.Run("future keywords", func(t *testing.T) {
		agree(t, "import future.keywords.not\nimport future.keywords.and\nimport future.keywords.or\n", expressions+readFile(t, "testdata/keywords.txt"))
	})
}

// needsOPA matches the expressions that the closures leave to OPA.
var needsOPA = regexp.MustCompile(` with |walk|by_flag|h\.both|h\.deep|deep ==|\{"on"`)

// agree takes its seed from SAYSO_TEST_SEED, for searching further than the usual run.
func agree(t *testing.T, imports, expressions string) {
	templates := slices.DeleteFunc(strings.Split(expressions, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	seed, _ := strconv.ParseUint(os.Getenv("SAYSO_TEST_SEED"), 10, 64)
	g := generator{rand.New(rand.NewPCG(seed, uint64(len(imports))))}
	program, index, subjects := compileSubjects(t, imports, g.rules(templates))

	outcomes := map[string]int{}
	for range 12 {
		m := program.Start(t.Context())
		m.Reset(g.facts())
		for range 3 {
			m.SetAction(g.action())
			whole := m.Doc
			input := document.Root.Term(&whole).Value
			candidates := slices.Clone(m.Candidates(index))
			for i, s := range subjects {
				outcomes[s.compare(t, m, input, slices.Contains(candidates, i))]++
			}
		}
		m.Release()
	}
	for _, outcome := range []string{"fired", "fired in OPA", "silent", "skipped", "failed"} {
		if outcomes[outcome] < 20 {
			t.Errorf("too few rules %s to show anything: %v", outcome, outcomes)
		}
	}
	for _, s := range subjects {
		if needsOPA.MatchString(s.text) != (s.rule.Slow != "") {
			t.Errorf("needs OPA for %q:\n%s", s.rule.Slow, s.text)
		}
	}
}

func (s *subject) compare(t *testing.T, m *Machine, input ast.Value, candidate bool) (outcome string) {
	var entries []*ast.Term
	var err error
	if candidate {
		entries, err = m.Eval(s.rule)
	}
	got := ast.NewSet(entries...)

	var want ast.Value
	_, wantErr := s.plain.Eval(context.Background(), rego.EvalParsedInput(input), rego.EvalRuleIndexing(false),
		rego.EvalGenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) {
			want = term.Value
			return true, nil
		}))
	excluded := slices.ContainsFunc(s.rule.guards, func(g guard) bool { return !g.holds(&m.Doc) })
	switch {
	case wantErr != nil && err != nil:
		return "failed"
	case wantErr != nil && excluded && got.Len() == 0:
	case wantErr != nil || err != nil || got.Compare(want) != 0:
		t.Fatalf("%s\ninput: %v\ngot  %v, %v\nwant %v, %v", s.text, input, got, err, want, wantErr)
	case got.Len() > 0 && s.rule.Slow != "":
		return "fired in OPA"
	case got.Len() > 0:
		return "fired"
	case candidate:
		return "silent"
	}
	return "skipped"
}
