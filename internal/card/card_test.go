package card_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/internal/card"
)

func TestSafe(t *testing.T) {
	for text, want := range map[string]string{
		"naïve 日本語 🚀\n\tok":            "naïve 日本語 🚀\n\tok",
		"\x1b[2Jrm\rls\b\x7f":          `\x1b[2Jrm\rls\x08\x7f`,
		"\u009b31m \x9b \xff":          `\u009b31m \x9b \xff`,
		"a\u202eb\u2066c\u200bd\uFEFF": `a\u202eb\u2066c\u200bd\ufeff`,
		"rm\u00a0x\u3164\u2028\ufe0f":  `rm\u00a0x\u3164\u2028\ufe0f`,
		"\U000e0041\u2800":             `\U000e0041\u2800`,
	} {
		if got := card.Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	if got := card.Line("a\n\tb"); got != `a\n\tb` {
		t.Errorf("Line gives %q", got)
	}
	if got := card.Clip("日本語です", 3) + card.Clip("abc", 3); got != "日本…abc" {
		t.Errorf("Clip gives %q", got)
	}
}

func FuzzSafe(f *testing.F) {
	f.Add("a\x1b]0;title\a\u202e\U000e0041\u009b\xff")
	f.Fuzz(func(t *testing.T, text string) {
		unsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }
		if line := card.Line(text); !utf8.ValidString(line) || strings.ContainsFunc(line, unsafe) {
			t.Errorf("Line(%q) = %q", text, line)
		}
		encoded, _ := json.Marshal(text)
		safe := card.SafeJSON(string(encoded))
		var decoded string
		if err := json.Unmarshal([]byte(safe), &decoded); err != nil || decoded != string([]rune(text)) || strings.ContainsFunc(safe, unsafe) {
			t.Errorf("SafeJSON(%s) = %s", encoded, safe)
		}
	})
}

func TestSummary(t *testing.T) {
	got := card.Summary([]card.Action{
		{Kind: "read", Path: "/w/a\x1b", Relative: "a\x1b", InWorkspace: true},
		{Kind: "exec", Program: "git", Subcommand: "push"},
		{Kind: "exec", Program: "rm", Subcommand: "build"},
		{Kind: "exec", Program: "curl", Subcommand: "https://api.example.com"},
		{Kind: "exec", Program: "make"},
		{Kind: "exec"},
		{Kind: "delete", Path: "/a"}, {Kind: "delete", Path: "/b"}, {Kind: "delete", Path: "/c"}, {Kind: "delete", Path: "/c"},
		{Kind: "delete", Path: "/w", Relative: ".", InWorkspace: true, Recursive: true},
		{Kind: "write"},
		{Kind: "write", Path: "/etc/hosts"},
		{Kind: "fetch", Host: "api.example.com", Method: "post"},
		{Kind: "fetch", Method: "GET"},
		{Kind: "tool", Name: "refund", Server: "billing"},
	})
	want := []string{
		"deletes 3 paths outside the workspace",
		"deletes the workspace and everything in it",
		"writes a path known only when it runs",
		"writes /etc/hosts, outside the workspace",
		"sends a POST to api.example.com",
		"fetches from an address known only when it runs",
		"calls refund on billing",
		"runs a program known only when it runs",
		"runs git push, rm, curl and 1 more",
		`reads a\x1b`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	host := strings.Repeat("example.com.", 20) + "elsewhere.test"
	if got := card.Summary([]card.Action{{Kind: "fetch", Host: host}}); !strings.HasSuffix(got[0], "elsewhere.test") {
		t.Errorf("the end of a long host is lost: %s", got)
	}
}

func TestDiff(t *testing.T) {
	const head, swap = "--- f\n+++ f\n", "@@ -1,1 +1,1 @@\n-a\n+b\n"
	for arguments, want := range map[string]string{
		`{"file_path":"f","old_string":"a","new_string":"b"}`:                                head + swap,
		`{"filePath":"f","oldString":"a\r\n","newString":"b\r\n"}`:                           head + swap,
		`{"command":"str_replace","path":"f","old_str":"a","new_str":"b"}`:                   head + swap,
		`{"path":"f","edits":[{"oldText":"a","newText":"b"},{"oldText":"a","newText":"b"}]}`: head + swap + swap,
		`{"file_path":"f","old_string":"a","new_string":"","replace_all":true}`:              head + "@@ -1,1 +0,0 @@ every occurrence\n-a\n",
		`{"file_path":"f","content":"\u001b[2J\n","CONTENT":"decoy"}`:                        head + "@@ -0,0 +1,1 @@ new content\n+\\x1b[2J\n",
		`{"notebook_path":"f","new_source":"x"}`:                                             head + "@@ -0,0 +1,1 @@ replace cell\n+x\n",
		`{"path":"f","old_str":"a\n1\n2\n3\n4\n5\n6\n7\nz","new_str":"1\n2\n3\n4\n5\n6\n7\ny"}`: head +
			"@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-z\n+y\n",
		`{"command":"*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** Delete File: g\n*** End Patch"}`: head +
			"@@\n-a\n+b\n--- g\n+++ /dev/null\n",
		`{"command":"ls"}`:  "",
		`{"file_path":"f"}`: "",
		`[`:                 "",
	} {
		if diff := cmp.Diff(want, card.Diff(arguments)); diff != "" {
			t.Errorf("%s:\n%s", arguments, diff)
		}
	}
}

func TestALongDiffSaysThatItIsCut(t *testing.T) {
	diff := card.Diff(fmt.Sprintf(`{"path":"f","old_str":"%s","new_str":"%s"}`, strings.Repeat(`a\n`, 100_000), strings.Repeat(`b\n`, 100_000)))
	if len(diff) > 50<<10 || !strings.Contains(diff, `\ Lines not shown: `) {
		t.Errorf("the diff has %d bytes and ends %q", len(diff), diff[len(diff)-40:])
	}
}
