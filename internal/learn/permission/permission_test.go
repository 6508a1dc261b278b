package permission_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sayso-gate/sayso/internal/learn/permission"
	"github.com/sayso-gate/sayso/policy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestImport(t *testing.T) {
	shipped, err := policy.Load(nil)
	must(t, err)
	importer := permission.Importer{Policy: shipped, Home: "/home/dev"}
	for name, folder := range map[string]string{"settings.json": "/home/dev/shop/.claude/", "default.rules": "/home/dev/.codex/rules/"} {
		data, err := os.ReadFile("testdata/" + name)
		must(t, err)
		must(t, importer.Read(t.Context(), folder+name, []byte("\uFEFF"+strings.ReplaceAll(string(data), "\n", "\r\n"))))
	}
	result, err := importer.Result()
	must(t, err)
	files := fstest.MapFS{"imported.rego": {Data: []byte(result.Rego)}}
	if problems := policy.Check(files); len(problems) > 0 {
		t.Fatal(problems)
	}
	imported, err := policy.Load(files)
	must(t, err)

	judge := func(text, cwd string) policy.Verdict {
		call := policy.Call{Tool: "Bash", Cwd: cwd, Home: "/home/dev"}
		call.Arguments, _ = json.Marshal(map[string]string{"command": text})
		if server, tool, ok := strings.Cut(text, "__"); ok {
			call.Server, call.Tool, call.Arguments = server, tool, []byte("{}")
		}
		return imported.Judge(t.Context(), policy.Input{Call: call}).Verdict
	}
	for verdict, texts := range map[policy.Verdict][]string{
		policy.Allow: {
			"mytool build", "mytool build --fast", "git push origin topic", "python -m pip install flask", `mytool say 'a "quoted" } word'`,
			"mytool lint src --quiet", "touch /srv/site/a/b", "touch ~/notes/a.md", "curl https://docs.example.com/x", "notes__add", "github__create_issue",
			"mytool fetch x", "tickets list", "tickets view 7", "curl https://api.example.com/x", "git commit -m x", "rm -r build",
		},
		policy.Ask: {
			"mytool builds", "mytool build && mytool other", "mytool lint src", "/opt/x/mytool build", "touch /srv/sites", "touch ~/notes/a/b.md",
			"curl https://example.org", "curl -d x https://docs.example.com/x", "npm test", "go test ./...", "python3 /srv/x.py", "sudo ls",
			"tickets close", "looped", "joined view", "odd",
		},
		policy.Deny: {
			"rm -rf build", "/bin/rm build --force --recursive", "git commit -a --amend", "timeout 5 ls", "cat private/a", "echo > web/yarn.lock",
			"notes__erase", "git -C . rebase main", "git push --force origin main",
		},
	} {
		for _, text := range texts {
			if got := judge(text, "/home/dev/shop"); got != verdict {
				t.Errorf("%s: %s, want %s", text, got, verdict)
			}
		}
	}
	if judge("mytool build", "/home/dev/other") != policy.Ask || judge("mytool fetch", "/home/dev/other") != policy.Allow {
		t.Error("a project's entries must hold only there, and a user's everywhere")
	}
	for _, entry := range []string{
		"Bash", "Bash(python3:*)", "Bash(bash -c:*)", "Bash(uv run:*)", "Bash(sudo:*)", "Bash(xargs:*)", "Bash(git * main)", "Bash(* --version)",
		"Bash(cd web && npm test)", "Edit(//**)", "WebFetch", "Agent(Explore)", "defaultMode", "`bash -lc`", `line 19: prefix_rule(pattern = ["looped"])`,
	} {
		if !slices.ContainsFunc(result.Left, func(n permission.Note) bool { return n.Entry == entry }) {
			t.Errorf("%s is not listed as left behind", entry)
		}
	}

	for text, want := range map[string]string{
		`{"permissions": `:                        "not Claude Code's settings",
		`{"model": "any"}`:                        `no "permissions"`,
		"prefix_rule(pattern=[\"a])\n":            "line 1 never ends",
		"\nprefix_rule(pattern=[\"a\"]\n":         "from line 2 on",
		"x_rule" + strings.Repeat("[", 100):       "nest",
		"just words":                              "no prefix_rule",
		strings.Repeat(" ", permission.MaxSize+1): "larger than",
	} {
		if err := importer.Read(t.Context(), "/file", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %q", text, err, want)
		}
	}
}
