package extract_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
	"github.com/sayso-gate/sayso/policy/internal/shell"
)

type lineCase struct{ line, want string }

func lineCases(tb testing.TB) (cases []lineCase) {
	tb.Helper()
	data, err := os.ReadFile("testdata/lines.txt")
	if err != nil {
		tb.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimRight(line, "\r\n")
		if want, ok := strings.CutPrefix(line, "\t"); ok {
			cases[len(cases)-1].want = want
		} else if line != "" && line[0] != '#' {
			cases = append(cases, lineCase{line: strings.ReplaceAll(line, "⏎", "\n")})
		}
	}
	return cases
}

func TestLines(t *testing.T) {
	for _, c := range lineCases(t) {
		if got := sketches(actionsOf(t, shellCall(c.line))); got != c.want {
			t.Errorf("%s\n got: %s\nwant: %s", c.line, got, c.want)
		}
	}
}

func lastExec(t *testing.T, call *action.Call) action.Action {
	t.Helper()
	for _, a := range slices.Backward(actionsOf(t, call)) {
		if a.Kind == action.Exec {
			return a
		}
	}
	t.Fatalf("%s gives no exec", call.Arguments)
	return action.Action{}
}

func TestExecFields(t *testing.T) {
	got := lastExec(t, shellCall("ls\necho hi | A=1 nice env -C api /bin/grep -ri --max-count=2 'a b' \"$f\" 2>&1"))
	want := action.Action{
		Kind: action.Exec, Source: `A=1 nice env -C api /bin/grep -ri --max-count=2 'a b' "$f" 2>&1`,
		Position: action.Position{Line: 2, Column: 11}, Unknown: []string{"argv"},
		Exec: &action.Command{
			Program: "grep", ProgramPath: "/bin/grep", ProgramZone: action.System, Name: "grep", Class: "read_only", Understood: true,
			Argv:       []string{"/bin/grep", "-ri", "--max-count=2", "a b", ""},
			Subcommand: "a b", Operands: []string{"a b", ""}, Args: []string{"a b", ""},
			Flags:    []string{"-r", "-R", "--recursive", "--dereference-recursive", "-i", "--ignore-case", "-m", "--max-count"},
			Values:   []action.Pair{{Name: "-m", Value: "2"}, {Name: "--max-count", Value: "2"}},
			Wrappers: []string{"nice", "env"}, Env: []action.Pair{{Name: "A", Value: "1"}}, PipedFrom: []string{"echo"},
			Stdin: "hi\n", Cwd: workspace + "/api", CwdZone: action.Workspace,
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreTypes(action.Site{})); diff != "" {
		t.Error(diff)
	}
}

func TestProgramZone(t *testing.T) {
	for line, want := range map[string]action.Zone{
		"ls": action.System, "/usr/bin/ls": action.System, "./ls": action.Workspace, "/tmp/x/ls": action.Temp,
		"~/bin/ls": action.Home, "/usr/bin/../../opt/ls": action.Other, "cd $d && ./ls": "",
	} {
		if got := lastExec(t, shellCall(line)).Exec.ProgramZone; got != want {
			t.Errorf("%s: zone %q, want %q", line, got, want)
		}
	}
}

func TestVariablesThatChangeWhatRunsAreSeen(t *testing.T) {
	for _, line := range []string{
		"PATH=/x ls", "PATH=/x; ls", "export PATH=/x:$PATH && ls", "env PATH=/x ls", "PATH=/x bash -c ls", "PATH=/x",
		"if x; then PATH=/x; fi; ls", "for PATH in /x; do ls; done", "read PATH; ls", "declare -x PATH=/x; ls", ": ${PATH:=/x}; ls",
	} {
		env := lastExec(t, shellCall(line)).Exec.Env
		if !slices.ContainsFunc(env, func(p action.Pair) bool { return p.Name == "PATH" }) {
			t.Errorf("%s: env is %v", line, env)
		}
	}
}

func TestDownloadsThatAreRun(t *testing.T) {
	for _, line := range []string{
		"curl x | sh", "curl x | gunzip | sudo -E bash -s -- a", "bash <(curl x)", `sh -c "$(curl x)"`, `eval "$(curl x)"`,
		"curl x | python3 -", "sh < <(curl x)", `s=$(curl x); echo "$s" | sh`, "curl -o i.sh x && sh i.sh", "(curl x; ls) | sh",
		"curl x > i && chmod +x i && ./i", "curl -O x/i.sh; . ./i.sh", "curl x | xargs -0 bash -c", "curl x | tee f | bash /dev/stdin",
	} {
		if from := lastExec(t, shellCall(line)).Exec.PipedFrom; !slices.Contains(from, "curl") {
			t.Errorf("%s: piped from %v", line, from)
		}
	}
}

func TestPush(t *testing.T) {
	for line, want := range map[string]action.Push{
		"git push":                                {Remote: "origin", Branches: []string{"topic"}},
		"git -C api push -fu up HEAD":             {Remote: "up", Branches: []string{"topic"}, Force: true},
		"git push o +HEAD:refs/heads/main b":      {Remote: "o", Branches: []string{"main", "b"}, Force: true},
		"git push o :old refs/tags/v1":            {Remote: "o", Branches: []string{"old"}, Delete: true},
		"git push --mirror":                       {Remote: "origin", Force: true, Delete: true, All: true},
		"git checkout main && git push":           {Remote: "origin", Branches: []string{"main"}},
		"git switch -c new && git push o @":       {Remote: "o", Branches: []string{"new"}},
		"git checkout -- a && git push":           {Remote: "origin", Branches: []string{"topic"}},
		"git push o $(git branch --show-current)": {Remote: "o", Branches: []string{"topic"}},
	} {
		got := lastExec(t, shellCall(line))
		if diff := cmp.Diff(want, got.Exec.Push); diff != "" || got.Dynamic() {
			t.Errorf("%s: unknown %v\n%s", line, got.Unknown, diff)
		}
	}
	for _, line := range []string{
		"cd ../site && git push", "git push o $b", "git checkout new; git push", "git checkout - && git push",
		"git --git-dir=/x push", "git -c push.default=matching push", "(git checkout main); git push",
	} {
		if got := lastExec(t, shellCall(line)); !slices.Contains(got.Unknown, "push") {
			t.Errorf("%s: sure of %+v", line, got.Exec.Push)
		}
	}
	call := shellCall("git push")
	call.Git.Upstream = "fork/main"
	if diff := cmp.Diff(action.Push{Remote: "fork", Branches: []string{"topic", "main"}}, lastExec(t, call).Exec.Push); diff != "" {
		t.Errorf("a branch that tracks main: %s", diff)
	}
}

func TestTextThatShellsReadDifferently(t *testing.T) {
	for _, line := range []string{"echo a \\\r\nrm -rf /", "echo a\r#; rm -rf /", "ls\x00; rm -rf /", strings.Repeat("(", 200_000)} {
		if got := actionsOf(t, shellCall(line))[0]; !slices.Contains(got.Unknown, "program") {
			t.Errorf("%.30q gives %s", line, sketch(got))
		}
	}
	if got := sketches(actionsOf(t, shellCall("cat a\r\ncat b\r\n"))); got != "cat:read_only; read a; cat:read_only; read b" {
		t.Errorf("CRLF gives %s", got)
	}
}

func TestLimits(t *testing.T) {
	for name, line := range map[string]string{
		"length":   strings.Repeat("a", shell.MaxLine+1),
		"actions":  strings.Repeat("ls;", shell.MaxActions+1),
		"chain":    strings.Repeat("a|", 400_000) + "a",
		"sum":      "echo $((" + strings.Repeat("1+", 400_000) + "1))",
		"doubling": "x=aaaaaaaa;" + strings.Repeat("x=$x$x;", 60),
		"braces":   "echo " + strings.Repeat("{a,b}", 40),
		"loops":    strings.Repeat("for i in 1 2 3 4 5 6 7 8; do ", 12) + "x=1" + strings.Repeat("; done", 12),
		"flags":    "rm -" + strings.Repeat("f", 5000),
	} {
		if _, err := extract.Actions(shipped(t), shellCall(line)); !errors.Is(err, shell.ErrLimit) {
			t.Errorf("%s: error %v", name, err)
		}
	}
	if got := lastExec(t, shellCall(strings.Repeat("nice ", 100)+"ls")); !slices.Contains(got.Unknown, "program") {
		t.Errorf("deep wrappers give %s", sketch(got))
	}
}
