package yamlerr_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/yamlerr"
)

func TestSplitNamesTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct {
		file, want string
		line       int
	}{
		{"a:\n\tb: 1", "indent with spaces", 2},
		{"a: @b", "quote a value that starts with", 1},
		{"a: 1\n\ncommand: git commit -m fix: typo", `quote a value that holds ": "`, 3},
		{"a: *b", "unknown anchor", 1},
	} {
		err := yaml.Unmarshal([]byte(c.file), new(any))
		if err == nil {
			t.Fatalf("%q parses", c.file)
		}
		line, text := yamlerr.Split(err.Error())
		if line != c.line || !strings.Contains(text, c.want) || strings.HasPrefix(text, "yaml") || strings.HasPrefix(text, "line") {
			t.Errorf("%q gives line %d, %q; want line %d, %q", c.file, line, text, c.line, c.want)
		}
	}
}
