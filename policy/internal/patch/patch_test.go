package patch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-gate/sayso/policy/internal/patch"
)

var cases = map[string][]patch.Change{
	"*** Begin Patch\n*** Add File: a b.txt\n+x\n+y\n*** Delete File: /c\n*** Update File: d\n@@ f\n-o\n+n\n*** End Patch\n": {
		{Path: "a b.txt", Added: "x\ny\n"}, {Path: "/c", Deleted: true}, {Path: "d", Added: "n\n"},
	},
	"\uFEFF  *** Update File: a\r\n*** Move to: b\r\n+x\r\n": {{Path: "a", Deleted: true}, {Path: "b", Added: "x\n"}},
	"*** Add File: a\n+*** Delete File: b\n":                 {{Path: "a", Added: "*** Delete File: b\n"}},
	"diff --git a/a b/a\n--- a/a\t2026\n+++ b/a\n@@ -1,2 +1,2 @@\n x\n--- comment\n+++ more\n--- a/b\n+++ /dev/null\n": {
		{Path: "a", Added: "++ more\n"}, {Path: "b", Deleted: true},
	},
	"--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+x\n": {{Path: "é", Added: "x\n"}},
	"rename from a\nrename to b\n":                             {{Path: "a", Deleted: true}, {Path: "b"}},
	"*** Add File: a\n--- a/b\n+++ b/b\n":                      {{Path: "a"}, {Path: "b"}},
	"no patch here":                                            nil,
}

func TestParse(t *testing.T) {
	for text, want := range cases {
		if diff := cmp.Diff(want, patch.Parse(text)); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

// FuzzParse checks that nothing earlier in a patch can hide a later file.
func FuzzParse(f *testing.F) {
	for text := range cases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		changes := patch.Parse(text + "\n*** Delete File: last\n")
		if !slices.Contains(changes, patch.Change{Path: "last", Deleted: true}) {
			t.Errorf("the last file is missing from %+v", changes)
		}
		if lines := strings.Count(text, "\n") + 2; len(changes) > 2*lines {
			t.Errorf("%d changes from %d lines", len(changes), lines)
		}
	})
}
