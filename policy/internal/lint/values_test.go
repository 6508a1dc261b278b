package lint_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sayso-gate/sayso/policy"
)

func TestTestsThatCannotPassAreReported(t *testing.T) {
	cases := []struct{ body, want string }{
		{`input.action.class == "publsh"`, `there is no class "publsh"; did you mean publish?`},
		{`input.action.zone in {"workspace", "scratch"}`, `there is no zone "scratch"; use one of: workspace, temp`},
		{`"Careful" != input.settings.preset`, "did you mean careful?"},
		{`input.action.method == "post"`, "upper case"},
		{`input.action.host == "https://example.com"`, "the host's name alone"},
		{`input.action.port == 443`, "is a string, so it is never 443"},
		{`input.action.recursive == "true"`, "is not a string"},
		{`input.action.flags == "-f"`, `write "-f" in input.action.flags`},
		{`"force" in input.action.source`, "use == or contains()"},
		{`input.action.program == "git push"`, "the program alone"},
		{`input.action.program == "./deploy.sh"`, "a base name"},
		{`input.action.path == "~/notes"`, "input.call.home"},
		{`startswith(input.action.path, "payments/")`, "relative is the path from the workspace"},
		{`startswith(input.action.relative, "./payments")`, "as in src/main.go"},
		{`regex.match("a(", input.action.source)`, "missing closing )"},
		{`input.action.kind == "write"; input.action.program == "rm"`, "only actions of the kind write"},
		{`input.action.program == "rm"; input.action.path == "/a"`, "only actions of the kind exec"},

		{`input.action.class in {"", "publish", "billing"}`, ""},
		{`input.action.args == ["a"]; "-f" in input.action.flags`, ""},
		{`input.call.arguments.amount == "5"; input.action.env.CI == "1"`, ""},
		{`input.action.kind == "write"; not input.action.program`, ""},
		{`input.action.via.program == "rm"; startswith(input.action.relative, ".github/")`, ""},
		{`startswith(input.action.class, "re")`, ""},
	}
	const firstLine = 2
	rules := "package sayso.team\n"
	for i, c := range cases {
		rules += fmt.Sprintf("deny contains {\"id\": \"r%d\", \"reason\": \"No.\"} if { %s }\n", i, c.body)
	}
	got := map[int]string{}
	for _, problem := range policy.Check(fstest.MapFS{
		"team.rego":        {Data: []byte(rules)},
		"tables/team.yaml": {Data: []byte("version: 1\nclasses: [billing]\n")},
	}) {
		if !problem.Warning {
			got[problem.Line-firstLine] += problem.Message
		}
	}
	for i, c := range cases {
		if !strings.Contains(got[i], c.want) || (c.want == "") != (got[i] == "") {
			t.Errorf("%s\n got: %s\nwant: %s", c.body, got[i], c.want)
		}
	}
}
