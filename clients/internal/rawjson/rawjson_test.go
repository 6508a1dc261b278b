package rawjson_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
)

// FuzzAgreesWithEncodingJSON holds the reader to the standard one, on all input that the standard one does not alter.
func FuzzAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{}`, `[]`, `{ }`, `1`, `""`, `{"a":1,"a":[true , null,{"b":"\\"}],"\u0063":-1.5e3 }`, "\uFEFF{\"a\"\r\n:\t\"\\\"]}\"}\r\n",
		`["\ud83d\ude00","\ud83d","\ud83d\u0041","\/\b\f\n\r\t\u0000"]`, `{"a":`, `{"a":"b"} x`, "",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := rawjson.Parse(data)
		if err != nil || !utf8.Valid(data) {
			return
		}
		if diff := cmp.Diff(standard(t, value), decode(t, value)); diff != "" {
			t.Errorf("%s", diff)
		}
		leaves := slices.Collect(value.Leaves())
		if same := value.Replace(leaves, func(i int) []byte { return leaves[i].Value.Bytes() }); !bytes.Equal(same, value) {
			t.Errorf("replacing nothing gave %s", same)
		}
		for leaf := range value.Replace(leaves, func(int) []byte { return data }).Leaves() {
			if got := standard(t, leaf.Value); got != string(data) {
				t.Errorf("a replaced string is %q", got)
			}
		}
	})
}

func standard(t *testing.T, v rawjson.Value) (decoded any) {
	decoder := json.NewDecoder(bytes.NewReader(v))
	decoder.UseNumber()
	if err := decoder.Decode(&decoded); err != nil {
		t.Fatalf("%s: %v", v, err)
	}
	return decoded
}

func decode(t *testing.T, v rawjson.Value) any {
	switch v[0] {
	case '"':
		return v.String()
	case '{':
		object := map[string]any{}
		for key, member := range v.Object() {
			object[key] = decode(t, member)
		}
		return object
	case '[':
		list := []any{}
		for _, element := range v.Children() {
			list = append(list, decode(t, element))
		}
		return list
	default:
		return standard(t, v)
	}
}

func TestAnEditKeepsTheRest(t *testing.T) {
	value := rawjson.Value("{\"z\": 18446744073709551615, \"a\": [\"\xff\\u0041\", \"old\"]}")
	got := value.Replace(slices.Collect(value.Leaves()), func(i int) []byte { return [][]byte{[]byte("\xffA"), []byte("\xfe\n")}[i] })
	if want := "{\"z\": 18446744073709551615, \"a\": [\"\xff\\u0041\", \"\xfe\\n\"]}"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	if _, err := rawjson.Parse([]byte(strings.Repeat("[", 10001) + strings.Repeat("]", 10001))); err == nil {
		t.Error("it was accepted")
	}
}
