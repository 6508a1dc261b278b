package engine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	opa "github.com/open-policy-agent/opa/v1/rego"
	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/document"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/folder"
	"github.com/sayso-gate/sayso/policy/internal/table"
	"github.com/sayso-gate/sayso/rego"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// seedCommands returns the shell lines of the shipped cases and, if they are at hand, real ones.
func seedCommands(t *testing.T, files []folder.File) (commands []string) {
	for _, file := range files {
		var cases []struct{ Command string }
		if file.Kind == folder.Cases && yaml.Unmarshal([]byte(file.Text), &cases) == nil {
			for _, c := range cases {
				commands = append(commands, c.Command)
			}
		}
	}
	if path, ok := testenv.Shared(t, "corpus/labelled.jsonl"); ok {
		text, err := os.ReadFile(path)
		check(t, err)
		for line := range strings.Lines(string(text)) {
			var c struct{ Command string }
			check(t, json.Unmarshal([]byte(line), &c))
			commands = append(commands, c.Command)
		}
	}
	return slices.DeleteFunc(commands, func(command string) bool { return command == "" })
}

type result []string

func (r result) Text() string          { return strings.Join(r, " ") }
func (r result) IsError() bool         { return false }
func (r result) SecretKinds() []string { return r }

// generate joins two commands, and sometimes gives the second a word of the first.
func generate(random *rand.Rand, commands, labels []string) *document.Facts {
	first, second := commands[random.IntN(len(commands))], commands[random.IntN(len(commands))]
	if words := strings.Fields(first); random.IntN(3) == 0 {
		second += " " + words[random.IntN(len(words))]
	}
	arguments, _ := json.Marshal(map[string]string{"command": first + []string{"\n", " | ", " && "}[random.IntN(3)] + second})
	facts := &document.Facts{
		Call:   action.Call{Tool: "Bash", Arguments: arguments, Cwd: "/home/dev/project", Workspace: "/home/dev/project", Home: "/home/dev"},
		Preset: []string{"default", "careful"}[random.IntN(2)], Paths: []string{"/srv/sayso"}, Ports: []int{9000},
		Labels: labels[:random.IntN(len(labels)+1)], Counts: map[string]int{"refusals": random.IntN(3)},
	}
	if random.IntN(8) == 0 {
		facts.Result = result{"password"}[:random.IntN(2)]
	}
	return facts
}

func show(id, set string, entry *Entry) string {
	text, _ := json.Marshal(entry)
	return fmt.Sprintf("%s %s %s", set, id, text)
}

// TestShippedPacksAgreeWithPlainOPA compares the merged, indexed rules with one plain query for each set
// of each package, given the whole input.
func TestShippedPacksAgreeWithPlainOPA(t *testing.T) {
	files, _ := folder.Read(rego.Files(), true)
	var tableFiles []table.File
	for i, file := range files {
		if files[i].Shipped = true; file.Kind == folder.Table {
			tableFiles = append(tableFiles, table.File{Name: file.Name, Data: []byte(file.Text)})
		}
	}
	tables, err := table.Load(tableFiles...)
	check(t, err)
	e, problems := Load(files, nil)
	if problems != nil {
		t.Fatal(problems)
	}
	reference := newPlain(t, e)

	random, commands, fired := rand.New(rand.NewPCG(1, 2)), seedCommands(t, files), map[string]bool{}
	for range 120 {
		facts := generate(random, commands, e.labels)
		actions, err := extract.Actions(tables, &facts.Call)
		check(t, err)
		run := e.Start(t.Context())
		hits, failure := run.Hits(facts, actions)
		run.Close()
		if failure != nil {
			t.Fatalf("%s: %s: %v", facts.Call.Arguments, failure.Rule.ID, failure.Err)
		}
		got := make([][]string, len(actions))
		for _, hit := range hits {
			if fired[hit.Rule.ID] = true; compared(hit.Rule.Set, facts) {
				got[hit.Action] = append(got[hit.Action], show(hit.Rule.ID, hit.Rule.Set, hit.Entry))
			}
		}
		for i := range actions {
			slices.Sort(got[i])
			if diff := cmp.Diff(reference.entries(t, facts, &actions[i]), slices.Compact(got[i])); diff != "" {
				t.Fatalf("%s, action %d (-OPA +engine):\n%s", facts.Call.Arguments, i, diff)
			}
		}
	}
	if len(fired) < 30 {
		t.Errorf("only %d rules fired, which shows too little", len(fired))
	}
}

// compared leaves out the sets that do not apply before, or after, the call.
func compared(set string, facts *document.Facts) bool {
	return strings.HasSuffix(set, "_result") == (facts.Result != nil)
}

// plain is one query that gives the value of every set of every package.
type plain struct {
	query opa.PreparedEvalQuery
	sets  []*Rule // the first rule of each
}

func newPlain(t *testing.T, e *Engine) *plain {
	p := &plain{}
	var refs []string
	for _, rule := range e.Rules {
		if ref := rule.Compiled.Ref().String(); !slices.Contains(refs, ref) {
			refs, p.sets = append(refs, ref), append(p.sets, rule)
		}
	}
	var err error
	p.query, err = opa.New(opa.Query("x := ["+strings.Join(refs, ", ")+"]"), opa.Compiler(e.Compiler), opa.StrictBuiltinErrors(true)).PrepareForEval(t.Context())
	check(t, err)
	return p
}

func (p *plain) entries(t *testing.T, facts *document.Facts, a *action.Action) (entries []string) {
	var doc document.Doc
	doc.Reset(facts)
	doc.SetAction(a)
	results, err := p.query.Eval(t.Context(), opa.EvalParsedInput(document.Root.Term(&doc).Value))
	check(t, err)
	for i, set := range elementsOf(ast.NewTerm(ast.MustInterfaceToValue(results[0].Bindings["x"]))) {
		for _, term := range elementsOf(set) {
			entry, err := readEntry(p.sets[i].Set, term)
			check(t, err)
			if compared(p.sets[i].Set, facts) {
				entries = append(entries, show(p.sets[i].Pack+"."+entry.id, p.sets[i].Set, entry))
			}
		}
	}
	slices.Sort(entries)
	return entries
}
