package regotext_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/format"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/sayso-gate/sayso/internal/learn/regotext"
)

// FuzzTextStaysText has OPA evaluate a rule that holds a text in every place that can hold one.
func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{
		"", `"} if true #`, "a`b\\", "two\nlines\r\x00\x7f\u2028\u202e\U000e0041", `$"{1}" lib.x`,
		strings.Repeat("long words ", 40), strings.Repeat("é\"`", 90),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		source, err := regotext.File("t", "A comment.", []regotext.Rule{{Set: "deny", ID: regotext.Name(text, map[string]bool{}), Reason: text, Body: []string{
			regotext.OneOf("input", text, "other"),
			regotext.OneListOf("[input]", []string{text}),
			regotext.Match("^"+regexp.QuoteMeta(text)+"$", "input"),
		}}})
		if err != nil {
			t.Fatal(err)
		}
		if again, err := format.Source("t.rego", []byte(source)); err != nil || string(again) != source {
			t.Errorf("it is not formatted (%v):\n%s", err, source)
		}
		query := `count(data.sayso.t) == 1; [e.reason | some e in data.sayso.t.deny] == [input]`
		results, err := rego.New(rego.Module("t.rego", source), rego.Query(query), rego.Input(text)).Eval(t.Context())
		if err != nil || len(results) != 1 {
			t.Errorf("the rule does not give the text back (%v):\n%s", err, source)
		}
	})
}
