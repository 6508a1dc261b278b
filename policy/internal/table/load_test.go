package table_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/table"
)

var base = table.File{Name: "base.yaml", Data: []byte(`version: 1
classes: [wrapper, read_only, effects, publish, destructive]
programs:
  tool|t:
    class: read_only
    flags: {-f|--force --format: switch}
    commands:
      get-* list: read_only
      push: {class: publish, flags: {--tags: switch}}
      +*: {like: tool}
tools:
  "*/get_*": read_only
  vault/get_*: destructive
`)}

func load(t *testing.T, text string) *table.Table {
	t.Helper()
	loaded, err := table.Load(base, table.File{Name: "mine.yaml", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestLookups(t *testing.T) {
	loaded := load(t, "# nothing yet\n")
	tool := loaded.Program("t3.1")
	if tool == nil || tool.Subcommand("get-user").Name != "tool get-*" || tool.Subcommand("put") != nil || tool.Subcommand("+nightly") != tool {
		t.Fatalf("wrong entry: %+v", tool)
	}
	push := tool.Subcommand("push")
	if flag, _ := push.Abbreviated("--forc"); flag == nil || flag != push.Flag("-f") {
		t.Error("--forc is not the inherited -f")
	}
	if flag, ambiguous := push.Abbreviated("--for"); flag != nil || !ambiguous {
		t.Error("--for is not ambiguous")
	}
	if loaded.Tool("Vault", "get_key").Class != "destructive" || loaded.Tool("a", "get_key").Class != "read_only" || loaded.Tool("", "get_key") != nil {
		t.Error("the most specific tool pattern does not win")
	}
}

func TestLaterFilesExtend(t *testing.T) {
	loaded := load(t, "\uFEFFversion: 1\r\nclasses: [mine]\r\nprograms:\r\n  t: {commands: {push: {class: mine}}}\r\n  copy: {like: tool push}\r\n")
	for _, c := range []*table.Command{loaded.Program("tool").Subcommand("push"), loaded.Program("copy")} {
		if c.Class != "mine" || c.Flag("--tags") == nil {
			t.Errorf("%+v lacks the new class or the old flag", c)
		}
	}
	if loaded.Graver("destructive", "mine") != "mine" {
		t.Error("a new class is not the gravest")
	}
}

func TestErrorsNameFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"programs: {}":                         "mine.yaml:1: the table has no version",
		"version: 2":                           "mine.yaml:1: this sayso reads tables of version 1",
		"version: 1\nprogram: {}":              `mine.yaml:2: unknown key "program"`,
		"version: 1\nprograms:\n  a: readonly": `mine.yaml:3: unknown class "readonly"`,
		"version: 1\nprograms:\n  a:\n    flags: {-o: writ}":       `mine.yaml:4: unknown role "writ"`,
		"version: 1\nprograms:\n  a: {flags: {force: switch}}":     `mine.yaml:3: "force" is not a flag`,
		"version: 1\nprograms:\n  a: {operands: [read]}":           "mine.yaml:3: expected words",
		"version: 1\nprograms:\n  a: {operands: read... write...}": "mine.yaml:3: only one operand",
		"version: 1\nprograms:\n  a: {like: b}":                    `mine.yaml:3: like names "b"`,
		"version: 1\nprograms:\n  a: {like: a}":                    "mine.yaml:3: the entry is like itself",
		"version: 1\ntools:\n  a: {arguments: {b: script}}":        `mine.yaml:3: unknown role "script"`,
		"version: 1\ntools:\n  a: b: c":                            "mine.yaml:3: mapping values",
		"version: 1\n---\ntools: {}":                               "mine.yaml:2: a table is one YAML document",
	} {
		_, err := table.Load(base, table.File{Name: "mine.yaml", Data: []byte(text)})
		if _, ok := errors.AsType[*table.Error](err); !ok || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\n got: %v\nwant: %s", text, err, want)
		}
	}
}

func TestTheDocumentedExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../docs/actions.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml")
	example, _, _ = strings.Cut(example, "```")
	if got := load(t, example).Program("ship").Subcommand("ls").Name; got != "shipit ls" {
		t.Errorf("got %q", got)
	}
}
