package mergepatch_test

import (
	"testing"

	"github.com/sayso-gate/sayso/policy/internal/mergepatch"
)

func TestApply(t *testing.T) {
	for _, c := range []struct{ target, patch, want string }{
		{`{"a":"b"}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"z":1}`, `{"b":"c"}`, `{"z":1,"b":"c"}`},
		{`{"a":"b","b":"c"}`, `{"a":null}`, `{"b":"c"}`},
		{`{"a":"b", "b":"c" }`, `{"b":null}`, `{"a":"b" }`},
		{`{"a":["b"]}`, `{"a":"c"}`, `{"a":"c"}`},
		{`{"a":{"b":"c","x":1e400}}`, `{"a":{"b":"d","c":null}}`, `{"a":{"b":"d","x":1e400}}`},
		{`{"a":[{"b":"c"}]}`, `{"a":[1]}`, `{"a":[1]}`},
		{`{"e":null}`, `{"a":1}`, `{"e":null,"a":1}`},
		{`[1,2]`, `{"a":"b","c":null}`, `{"a":"b"}`},
		{``, `{"a":{"bb":{"ccc":null}}}`, `{"a":{"bb":{}}}`},
		{`{"\u0061":1}`, `{"a":2}`, `{"\u0061":2}`},
		{`{ "a": [ "\u0062" ] }`, `{"a":["b"],"c":null}`, `{ "a": [ "\u0062" ] }`},
	} {
		got, changed, err := mergepatch.Apply([]byte(c.target), []byte(c.patch))
		if err != nil || string(got) != c.want || changed != (c.want != c.target) {
			t.Errorf("%s + %s: got %s, %v, %v; want %s", c.target, c.patch, got, changed, err, c.want)
		}
	}
}
