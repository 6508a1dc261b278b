package evalcmd_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/evalcmd"
)

const rules = `package sayso.team

deny contains {"id": "ship", "reason": "Not today."} if {
	input.action.program == "ship"
	not "release" in input.caller.groups
}

deny contains {"id": "friday", "reason": "Not on Friday."} if {
	input.action.program == "launch"
	time.weekday(input.now) == "Friday"
}

rewrite contains {"id": "list", "reason": "It is called ls.", "argv": ["ls"]} if input.action.program == "list"
`

func policyWith(t *testing.T, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "team.rego"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func run(t *testing.T, in string, args ...string) (code int, out string) {
	var text strings.Builder
	code = console.Run(t.Context(), evalcmd.Command(), args, console.Streams{In: strings.NewReader(in), Out: &text, Err: &text})
	return code, text.String()
}

func TestExitCodeAndOutput(t *testing.T) {
	dir := policyWith(t, rules)
	for _, c := range []struct {
		args []string
		code int
		want string
	}{
		{[]string{"ls"}, 0, "allow\n"},
		{[]string{"--policy", dir, "list"}, 0, "rewrite\nRewritten: list\nChanged to: ls\n"},
		{[]string{"--policy", dir, "--group", "release", "ship"}, 3, "ask\nNeeds approval: ship\n"},
		{[]string{"--policy", dir, "--explain", "ship \x1b[2J"}, 4, "deny team.ship (team.rego:3)"},
		{[]string{"--explain", "git push origin topic"}, 3, "except contains {"},
		{[]string{"--preset", "unattended", "--json", "ship"}, 4, `{"verdict":"deny"`},
		{[]string{"--policy", policyWith(t, "package sayso.team\nallow if true"), "ls"}, 1, "team.rego:2: allow is a set"},
		{[]string{"--policy", filepath.Join(dir, "gone"), "ls"}, 1, "gone"},
		{[]string{"--preset", "lax", "ls"}, 2, "there is no preset"},
		{[]string{"git", "push"}, 2, "in quotes"},
		{[]string{"--jsonl", "ls"}, 2, "takes no COMMAND"},
		{[]string{}, 2, "give a COMMAND"},
	} {
		if code, out := run(t, "", c.args...); code != c.code || !strings.Contains(out, c.want) || strings.Contains(out, "\x1b") {
			t.Errorf("%q: exit %d, want %d and %q in:\n%s", c.args, code, c.code, c.want, out)
		}
	}
}

func TestFlagsOfAnUnquotedCommand(t *testing.T) {
	for line, hinted := range map[string]bool{"rm -rf build": true, "--explian ls": false} {
		cmd := evalcmd.Command()
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.SetArgs(strings.Fields(line))
		if err := cmd.Execute(); err == nil || strings.Contains(err.Error(), "in quotes") != hinted {
			t.Errorf("%s gives %v", line, err)
		}
	}
}

func TestEachLineGetsOneReply(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6", 6)
	lines := [][2]string{
		{"\ufeff" + `{"command": "ls", "cwd": "/w", "note": {"any": 1}}`, `{"verdict":"allow","message":"","reasons":[]}`},
		{`{"tool": "Read", "arguments": {"file_path": ".env"}, "cwd": "/w"}`, `{"verdict":"deny"`},
		{`{"tool": "Bash", "arguments": {"n": 9007199254740993, "command": "list"}}`, `"arguments":{"n":9007199254740993,"command":"ls"}`},
		{`{"command": "ship", "caller": {"groups": ["release"]}, "session": "s"}`, `{"verdict":"ask"`},
		{`{"command": "launch", "now": "2026-01-30T12:00:00Z"}`, `team.friday`},
		{`{"command": "ls", "result": "a ` + token + `"}`, `"result":"a SAYSO_MASKED_`},
		{`{"command": "ls", "result": ["` + token + `"]}`, `"result":["SAYSO_MASKED_`},
		{`{"command": "ls", "result": {"n": 1, "t": "` + token + `"}}`, `"result":{"n":1,"t":"SAYSO_MASKED_`},
		{`{"command": "ls`, `{"error":"line 17: not valid JSON`},
		{`[]`, `expected a JSON object`},
		{`{"command": ["ls"]}`, `must be a string`},
		{`{"cwd": "/w"}`, `{"error":`},
		{`{"command": "ls", "now": "soon"}`, `must be a time`},
		{`{"command": "ls", "git": "main"}`, `cannot be a JSON string`},
		{"{\"tool\": \"Write\", \"arguments\": {\"file_path\": \"a\", \"content\": \"\xff\"}, \"cwd\": \"/w\"}", `{"verdict":"allow"`},
	}
	var in []string
	for _, line := range lines {
		in = append(in, line[0])
	}
	code, out := run(t, strings.Join(in, "\r\n\r\n"), "--jsonl", "--policy", policyWith(t, rules))
	replies := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if code != 0 || len(replies) != len(lines) {
		t.Fatalf("exit %d:\n%s", code, out)
	}
	for i, reply := range replies {
		if !json.Valid([]byte(reply)) || !strings.Contains(reply, lines[i][1]) || strings.Contains(reply, token) {
			t.Errorf("%s\ngot  %s\nwant %s", lines[i][0], reply, lines[i][1])
		}
	}
}

func TestRepliesBeforeTheInputEnds(t *testing.T) {
	in, calls := io.Pipe()
	replies, out := io.Pipe()
	exit := make(chan int)
	go func() {
		code := console.Run(t.Context(), evalcmd.Command(), []string{"--jsonl"}, console.Streams{In: in, Out: out, Err: out})
		out.Close()
		exit <- code
	}()
	if _, err := io.WriteString(calls, `{"command": "ls"}`+"\n"); err != nil {
		t.Fatal(err)
	}
	reply, err := bufio.NewReader(replies).ReadString('\n')
	calls.Close()
	if code := <-exit; code != 0 || err != nil || !strings.Contains(reply, "allow") {
		t.Errorf("exit %d, %q, %v", code, reply, err)
	}
}
