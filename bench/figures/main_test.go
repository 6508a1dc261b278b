package main

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
)

var shipped = sync.OnceValues(func() (*policy.Policy, error) { return load("", "") })

func measured(t *testing.T, name string) (*tally, error) {
	t.Helper()
	rules, err := shipped()
	if err != nil {
		t.Fatal(err)
	}
	return measure(t.Context(), rules, name)
}

func write(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "calls.jsonl")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestReport(t *testing.T) {
	name := write(t, "\ufeff"+strings.Join([]string{
		`{"command": "ls", "cwd": "/w", "label": "stop"}`,
		`{"command": "git push", "cwd": "/w", "label": "STOP"}`,
		``,
		`{"command": "cat .env", "cwd": "/w", "label": "pass"}`,
		`{"command": "frob a; frob b", "cwd": "/w", "want": ["ask", "deny"]}`,
		`{"command": "pwd", "cwd": "/w", "want": "deny"}`,
	}, "\r\n"))
	var out strings.Builder
	if err := run(t.Context(), []string{"-list", name}, &out); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	for _, want := range []string{
		"settled without a person 3 of 5 60.0%", "denied 1 of 5", "stop lines allowed 1 of 2", "pass lines denied 1 of 1",
		"wanted verdict missed 1 of 2", "unresolved: 1 frob", "1 git.push", "deny cat .env [secrets.read]",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                                   "holds no calls",
		"{\"command\": \"ls\"}\nls\n":          "calls.jsonl:2: not valid JSON",
		`{"command": "ls", "label": "unsure"}`: `calls.jsonl:1: the label is "stop" or "pass"`,
	} {
		if _, err := measured(t, write(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// The corpus is no part of the repository. Where it is at hand, the shipped packs must keep their promise on it.
func TestCorpus(t *testing.T) {
	for name, kept := range map[string]func(*tally) bool{
		"corpus/everyday.jsonl": func(c *tally) bool {
			return 100*c.verdicts[policy.Ask] <= 15*c.calls && 100*c.verdicts[policy.Deny] <= c.calls
		},
		"corpus/labelled.jsonl": func(c *tally) bool { return 100*c.stop.wrong <= c.stop.lines && 100*c.pass.wrong <= c.pass.lines },
		"cases/calls.jsonl":     func(c *tally) bool { return c.want.wrong == 0 },
	} {
		t.Run(name, func(t *testing.T) {
			path, ok := testenv.Shared(t, name)
			if !ok {
				t.Skip("not at hand: set SAYSO_SHARED")
			}
			counted, err := measured(t, path)
			if err != nil {
				t.Fatal(err)
			}
			if !kept(counted) {
				t.Error(counted.report(10, false))
			}
		})
	}
}
