package rego_test

import (
	"bufio"
	"encoding/json"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/rego"
)

var loadShipped = sync.OnceValues(func() (*policy.Policy, error) { return policy.Load(nil) })

func shipped(tb testing.TB) *policy.Policy {
	tb.Helper()
	p, err := loadShipped()
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// judge returns the shipped packs' answer to a shell line. Nothing is run.
func judge(tb testing.TB, command string) policy.Judgment {
	tb.Helper()
	arguments, err := json.Marshal(map[string]string{"command": command})
	if err != nil {
		tb.Fatal(err)
	}
	call := policy.Call{Tool: "Bash", Arguments: arguments, Cwd: "/home/dev/project", Home: "/home/dev"}
	return shipped(tb).Judge(tb.Context(), policy.Input{Call: call})
}

// commands returns the lines of testdata/VERDICT.txt, less blank ones and comments.
func commands(tb testing.TB, verdict policy.Verdict) []string {
	tb.Helper()
	file, err := os.Open("testdata/" + string(verdict) + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	var lines []string
	scanner := bufio.NewScanner(file)
	for scanner.Scan() {
		if line := scanner.Text(); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	if err := scanner.Err(); err != nil {
		tb.Fatal(err)
	}
	return lines
}

// packFiles returns the text of the shipped files that match the pattern.
func packFiles(t *testing.T, pattern string) map[string][]byte {
	t.Helper()
	names, err := fs.Glob(rego.Files(), pattern)
	if err != nil || len(names) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = fs.ReadFile(rego.Files(), name); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestPacksPassTheirCheck(t *testing.T) {
	t.Parallel()
	if problems := policy.Check(nil); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestCasesPassAndFireEveryRule(t *testing.T) {
	t.Parallel()
	report, err := policy.Test(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range report.Results {
		if result.Failure != "" {
			t.Errorf("%s:%d: %s\n%s", result.File, result.Line, result.Name, result.Failure)
		}
	}
	for _, rule := range report.Untested {
		t.Errorf("%s:%d: no case makes %s fire", rule.File, rule.Line, rule.ID)
	}
}

func TestEveryRuleHasACaseAndANearMiss(t *testing.T) {
	t.Parallel()
	hit, missed := map[string]bool{}, map[string]bool{}
	for name, text := range packFiles(t, "std/*/cases.yaml") {
		var file struct {
			Cases []struct {
				Rule    string
				NotRule string `yaml:"not_rule"`
			}
		}
		if err := yaml.Unmarshal(text, &file); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for _, c := range file.Cases {
			hit[c.Rule], missed[c.NotRule] = true, true
		}
	}
	for _, rule := range shipped(t).Rules() {
		if !hit[rule.ID] || !missed[rule.ID] {
			t.Errorf("%s needs a case with rule and one with not_rule", rule.ID)
		}
	}
}

// In the packs' strings, backticks enclose suggested commands and nothing else.
func TestSuggestedCommandsAreNotDenied(t *testing.T) {
	t.Parallel()
	literal, suggestion := regexp.MustCompile(`(?m)^[^#`+"`"+`\n]*?"((?:[^"\\\n]|\\.)*`+"`"+`.*)$`), regexp.MustCompile("`([a-z][^`]*)`")
	found := 0
	for name, text := range packFiles(t, "std/*/*.rego") {
		if strings.HasPrefix(name, "std/lib/") {
			continue
		}
		for _, line := range literal.FindAllSubmatch(text, -1) {
			for _, match := range suggestion.FindAllSubmatch(line[1], -1) {
				found++
				command := strings.NewReplacer(`\"`, `"`, "%s", "API_TOKEN").Replace(string(match[1]))
				if j := judge(t, command); j.Verdict == policy.Deny {
					t.Errorf("%s suggests a command that is denied:\n%s", name, j.Message)
				}
			}
		}
	}
	if found < 25 {
		t.Errorf("found only %d suggested commands", found)
	}
}

func TestCommandsGetTheirVerdict(t *testing.T) {
	t.Parallel()
	for _, want := range []policy.Verdict{policy.Allow, policy.Ask, policy.Deny} {
		for _, command := range commands(t, want) {
			j := judge(t, command)
			if j.Verdict != want || j.Failed {
				t.Errorf("%s: got %s, want %s\n%s", command, j.Verdict, want, j.Message)
			}
			if j.Verdict == policy.Deny && !strings.Contains(j.Message, "Instead: ") {
				t.Errorf("a deny does not say what to do instead:\n%s", j.Message)
			}
		}
	}
}
