package extract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/policy/internal/action"
	"github.com/sayso-gate/sayso/policy/internal/extract"
)

func TestTools(t *testing.T) {
	for _, c := range []struct{ tool, arguments, want string }{
		{"Read", `{"file_path":"~/.ssh/id_rsa"}`, "read /home/dev/.ssh/id_rsa"},
		{"read", `{"path":"@.env"}`, "read @.env; read .env"},
		{"read", `{"filePath":"a/../b"}`, "read b"},
		{"file_read", `{"path":7}`, "read ?"},
		{"Write", `{"content":"x"}`, "write ?"},
		{"Write", `{"file_path":"a","PATH":"/etc/b"}`, "write a; write /etc/b"},
		{"replace", `{"file_path":"a","new_string":"x"}`, "write a"},
		{"Grep", `{"pattern":"x","glob":".env*"}`, "read ./...; read **/.env*"},
		{"Glob", `{"pattern":"*"}`, "tool Glob:read_only"},
		{"TodoWrite", ``, "tool TodoWrite:planning"},
		{"refund", `[1]`, "tool refund:"},
		{"shell", `{"command":["bash","-lc","rm a"],"workdir":"/srv"}`, "bash:wrapper; rm:effects; delete /srv/a"},
		{"run_shell_command", `{"command":"rm a","dir_path":"api"}`, "rm:effects; delete api/a"},
		{"Bash", `{}`, "?:!"},
		{"Bash", `{"command":{"a":1}}`, "?:!"},
		{"apply_patch", `{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: /etc/b\n*** End Patch"}`, "delete a; write /etc/b"},
		{"apply_patch", `{"command":"hello"}`, "write ?"},
		{"WebFetch", `{"url":"https://example.com/a"}`, "GET example.com"},
		{"web_fetch", `{"prompt":"Compare https://a.test/x, and (http://b.test)."}`, "GET a.test; GET b.test"},
		{"web_fetch", `{"prompt":"look at a.test"}`, "GET ?"},
		{"http_request", `{"method":"post","url":"https://api.test/v1","headers":{}}`, "POST api.test"},
		{"mcp__filesystem__move_file", `{"source":"a","destination":"/b"}`, "tool filesystem/move_file:effects; read a/...; delete a/...; write /b"},
		{"mcp__fs__read_multiple_files", `{"paths":["a",".env"]}`, "tool fs/read_multiple_files:effects; read a; read .env"},
		{"mcp__bucket__write_file", `{"path":"a"}`, "tool bucket/write_file:; write a"},
		{"mcp__github__get_issue", `{}`, "tool github/get_issue:query"},
		{"mcp__github__get_secret_scanning_alert", `{}`, "tool github/get_secret_scanning_alert:secret"},
		{"mcp__shop__Bash", `{"command":"ls"}`, "tool shop/Bash:"},
		{"mcp__postgres__query", `{"sql":"drop table a"}`, "tool postgres/query:query; ?:sql!{delete}"},
	} {
		if got := sketches(actionsOf(t, toolCall(c.tool, c.arguments))); got != c.want {
			t.Errorf("%s %s\n got: %s\nwant: %s", c.tool, c.arguments, got, c.want)
		}
	}
}

func TestMCPNames(t *testing.T) {
	for _, name := range []string{"get_issue", "mcp__github__get_issue", "mcp_github_get_issue"} {
		call := toolCall(name, `{}`)
		call.Server = "github"
		if got := sketches(actionsOf(t, call)); got != "tool github/get_issue:query" {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestContent(t *testing.T) {
	for call, want := range map[*action.Call]string{
		toolCall("Write", "{\"file_path\":\"a\",\"content\":\"\xff\\n\\ud83d\\ude00\"}"):         "\xff\n😀",
		toolCall("edit", `{"path":"a","edits":[{"oldText":"o","newText":"x"},{"newText":"y"}]}`): "x\ny",
		toolCall("apply_patch", `{"command":"*** Add File: a\n+x\n"}`):                           "x\n",
		shellCall("cat > a <<-T\n\tx $y z\n\tT"):                                                 "x  z\n",
		shellCall("echo x | tee a"):                                                              "x\n",
	} {
		actions := actionsOf(t, call)
		if got := actions[len(actions)-1].File.Content; got != want {
			t.Errorf("%s: content %q, want %q", call.Arguments, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	call := shellCall("cat keys/id; rm keys/../x; cat ~/a")
	call.Symlinks, call.Home = map[string]string{workspace + "/keys": "/root/.ssh"}, ""
	want := "cat:read_only; read keys/id; read /root/.ssh/id; rm:effects; delete x; delete /root/x; cat:read_only; read /~/a"
	if got := sketches(actionsOf(t, call)); got != want {
		t.Errorf("got: %s\nwant: %s", got, want)
	}

	for _, c := range []struct {
		cwd, path string
		want      action.Zone
	}{
		{workspace, "../shop2/a", action.Home},
		{workspace, "/tmp/a", action.Temp},
		{workspace, "/tmp", action.Other},
		{workspace, "/dev/sda", action.Device},
		{"/tmp/job/src", "/tmp/job", action.Other},
		{"/", "etc", action.Other},
		{"", "a", ""},
	} {
		call := toolCall("Write", `{"file_path":"`+c.path+`"}`)
		call.Cwd = c.cwd
		if got := actionsOf(t, call)[0].File; got.Zone != c.want || got.InWorkspace {
			t.Errorf("%s in %s: %+v, want zone %q", c.path, c.cwd, got, c.want)
		}
	}
}

func TestURLs(t *testing.T) {
	for url, want := range map[string]action.Request{
		"HTTPS://u:p@Example.com.:8443/a?b": {Scheme: "https", Host: "example.com", Port: "8443", Path: "/a"},
		"localhost:3000":                    {Host: "localhost", Port: "3000", Loopback: true},
		"http://[::1]:80/":                  {Scheme: "http", Host: "::1", Port: "80", Path: "/", Loopback: true},
		"http://127.0.0.1.evil.test":        {Scheme: "http", Host: "127.0.0.1.evil.test"},
		"http://evil.test#@localhost":       {Scheme: "http", Host: "evil.test"},
		"evil.test/?://localhost":           {Host: "evil.test", Path: "/"},
		`http://evil.test\\@localhost`:      {Scheme: "http"},
	} {
		got := actionsOf(t, toolCall("WebFetch", `{"url":"`+url+`"}`))[0].Fetch
		want.URL, want.Method = strings.ReplaceAll(url, `\\`, `\`), "GET"
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s: %s", url, diff)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"command":"ls","\u0063ommand":"rm a"}`:   `"command" is given twice`,
		`{"command":"ls","a":[{"b":1,"b":2}]}`:     `"b" is given twice`,
		`{"command":"ls`:                           "ends too early",
		`{"command":"ls"} {}`:                      "at byte 17",
		"[" + strings.Repeat("1,", 200_000) + "1]": "more than 200000 values",
		strings.Repeat("[", 1000):                  "nest more than",
	} {
		if _, err := extract.Actions(shipped(t), toolCall("Bash", arguments)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50s: error %v, want %q", arguments, err, want)
		}
	}
}

func TestHiddenArguments(t *testing.T) {
	cut, whole, hidden := toolCall("shell", `{"command":"ls`), shellCall("cat a"), toolCall("TodoWrite", "")
	cut.ArgumentsPartial, whole.ArgumentsPartial, hidden.ArgumentsUnknown = true, true, true
	for _, call := range []*action.Call{cut, whole, hidden} {
		for _, a := range actionsOf(t, call) {
			if !slices.Contains(a.Unknown, "arguments") {
				t.Errorf("%s: %s has unknown %v", call.Arguments, sketch(a), a.Unknown)
			}
		}
	}
}

func TestIdentity(t *testing.T) {
	for _, c := range []struct{ tool, arguments, want string }{
		{"Bash", `{ "timeout": 1e3, "description": "x", "command": "\u006cs\/" }`, `{"command":"ls/","timeout":1e3}`},
		{"refund", `{"description":"x","n":12345678901234567890,"a":[{"z":1,"b":null}]}`, `{"a":[{"b":null,"z":1}],"description":"x","n":12345678901234567890}`},
		{"refund", "{\"a\":\"\xff\\ud800\"}", "{\"a\":\"\xff\xed\xa0\x80\"}"},
		{"refund", "", "{}"},
	} {
		if got, err := extract.Identity(shipped(t), toolCall(c.tool, c.arguments)); string(got) != c.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", c.arguments, got, err, c.want)
		}
	}
}
