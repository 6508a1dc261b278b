package rawjson_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sayso-gate/sayso/policy/internal/rawjson"
)

// FuzzParse holds the package to encoding/json, wherever the two are meant to agree.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		` {"b": [1, -0.5e+3, true, null, {}], "a": "\u00e9\ud83d\ude00\n\/\u0001"} `, `""`, `01`, `1.`, `-`, `[1,]`, `{"a"}`, `"\x"`,
		`"\u12g4"`, "\"\n\"", `{"a":1,"a":2}`, `[] []`, ``, `tru`, "\"\xff\"",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		value, members, err := rawjson.Parse(text, nil)
		if err != nil {
			if json.Valid([]byte(text)) && !strings.Contains(err.Error(), "twice") && !strings.Contains(err.Error(), "more than") {
				t.Fatalf("refused valid JSON: %v", err)
			}
			return
		}
		if !json.Valid([]byte(text)) {
			t.Fatal("accepted invalid JSON")
		}
		for _, m := range members {
			if !strings.HasPrefix(text[m.Value.Offset:], m.Value.Text) {
				t.Fatalf("%q is not at %d", m.Value.Text, m.Value.Offset)
			}
		}
		canonical := value.AppendCanonical(nil, nil)
		var want, got any
		if utf8.ValidString(text) && utf8.Valid(canonical) && json.Unmarshal([]byte(text), &want) == nil {
			if err := json.Unmarshal(canonical, &got); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("the canonical form %s differs: %v", canonical, err)
			}
		}
	})
}
