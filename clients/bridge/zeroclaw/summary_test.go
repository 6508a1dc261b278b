package zeroclaw

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const complete = saysov1.Completeness_COMPLETENESS_UNSPECIFIED

func TestSummaries(t *testing.T) {
	for _, c := range []struct{ tool, summary, want string }{ // An empty want means partial.
		{"shell", "approved: false, command: ls -la", `{"command":"ls -la"}`},
		{"shell", "command: git commit -m 'fix: a, b' && true, approved: false", `{"command":"git commit -m 'fix: a, b' && true"}`},
		{"shell", "command: true", `{"command":"true"}`},
		{"file_edit", "path: a.go, new_string: b, old_string: c", `{"new_string":"b","old_string":"c","path":"a.go"}`},
		{"scale", "replicas: 3", `{"replicas":3}`},
		{"status", "", `{}`},
		{"shell", "approved: false, command: ls…", ""},
		{"shell", "approved: false, command: echo a, b: ; rm -rf ~", ""},
		{"shell", "a: x, command: ls, approved: false, command: rm -rf ~", ""},
		{"file_read", "path: ok.txt, offset: /../.env", ""},
		{"file_read", "path: .env, odd key: x", ""},
		{"login", "token: [redacted]", ""},
		{"shell", `"just text"`, ""},
	} {
		args, completeness := arguments(c.tool, "r1", &c.summary)
		if c.want == "" && completeness == complete || c.want != "" && (completeness != complete || string(args) != c.want) {
			t.Errorf("%s %q gives %s, %v", c.tool, c.summary, args, completeness)
		}
	}
}

// summarize is what ZeroClaw does with short text arguments.
func summarize(args map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(args)) {
		if pair := key + ": " + args[key]; key == "path" {
			pairs = slices.Insert(pairs, 0, pair)
		} else {
			pairs = append(pairs, pair)
		}
	}
	return strings.Join(pairs, ", ")
}

func TestWhatIsCompleteIsExact(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"x", ", ", ": ", " ", "path", "content", "command", ", content: "}), 0, 4),
		func(words []string) string { return strings.Join(words, "") })
	rapid.Check(t, func(t *rapid.T) {
		tool := rapid.SampledFrom([]string{"shell", "file_write", "file_read"}).Draw(t, "tool")
		sent := rapid.MapOfN(text, text, 0, 1).Draw(t, "others")
		for _, key := range map[string][]string{"shell": {"command"}, "file_write": {"path", "content"}, "file_read": {"path"}}[tool] {
			sent[key] = text.Draw(t, key)
		}
		summary := summarize(sent)
		var read map[string]string
		if args, completeness := arguments(tool, "r1", &summary); completeness == complete && (json.Unmarshal(args, &read) != nil || !maps.Equal(read, sent)) {
			t.Fatalf("%q was read as %s", sent, args)
		}
	})
}
