package jsonc_test

import (
	"strings"
	"testing"

	"github.com/sayso-gate/sayso/internal/setup/jsonc"
)

func parse(t *testing.T, text string) *jsonc.File {
	t.Helper()
	file, err := jsonc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

func TestAddingAndDeletingRestoresEveryByte(t *testing.T) {
	for before, want := range map[string]string{
		"{}\n":                              "{\n  \"new\": [\n    \"<&>\"\n  ]\n}\n",
		"{\n\t\"a\": 1e400\n}":              "{\n\t\"a\": 1e400,\n\t\"new\": [\n\t\t\"<&>\"\n\t]\n}",
		"\uFEFF{\r\n \"a\": 1 // one\r\n}":  "\uFEFF{\r\n \"a\": 1, // one\r\n \"new\": [\r\n  \"<&>\"\r\n ]\r\n}",
		"// top\n{\n  \"a\": 1,\n} /* z */": "// top\n{\n  \"a\": 1,\n  \"new\": [\n    \"<&>\"\n  ],\n} /* z */",
		"{\n  // nothing yet\n}":            "{\n  // nothing yet\n  \"new\": [\n    \"<&>\"\n  ]\n}",
		`{"a":{"b":2}}`:                     "{\"a\":{\"b\":2},\n  \"new\": [\n    \"<&>\"\n  ]}",
	} {
		file := parse(t, before)
		list, err := file.Root().Array("new")
		if err == nil {
			err = list.Append("<&>")
		}
		if got := string(file.Bytes()); err != nil || got != want {
			t.Errorf("adding to %q gave %q, %v; want %q", before, got, err, want)
		}
		file = parse(t, want)
		file.Root().Delete(file.Root().Len() - 1)
		if got := string(file.Bytes()); got != before {
			t.Errorf("deleting gave %q, want %q", got, before)
		}
	}
}

func TestDeletingKeepsComments(t *testing.T) {
	for i := range 3 {
		file := parse(t, "{\"l\": [ // one\n1, /* two */ 2 , // three\n3]}")
		file.Root().Get("l").Delete(i)
		got := string(file.Bytes())
		if after := parse(t, got); after.Root().Get("l").Len() != 2 || strings.Count(got, "//")+strings.Count(got, "/*") != 3 || strings.Contains(got, ",]") {
			t.Errorf("deleting element %d gave %q", i, got)
		}
	}
}

func TestOtherShapesAreRefused(t *testing.T) {
	for _, text := range []string{"[]", `{"a": }`, `{"a": 1} {}`, "a = 1"} {
		if _, err := jsonc.Parse([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if _, err := parse(t, `{"a": {}, "a": 1}`).Root().Object("a"); err == nil {
		t.Error("a number was taken for an object")
	}
}
