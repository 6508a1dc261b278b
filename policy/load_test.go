package policy_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sayso-gate/sayso/policy"
)

const oneRule = `package sayso.team

deny contains {
	"id": "x",
	"reason": "No x.",
} if input.action.program in data.team.banned
`

var smallPolicy = []string{"team.rego", oneRule, "team/data.json", `{"banned": ["x"]}`, "sayso.yaml", "preset: careful\n"}

func bundleOf(t *testing.T, namesAndTexts ...string) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for pair := range slices.Chunk(namesAndTexts, 2) {
		err := archive.WriteHeader(&tar.Header{Name: "/" + pair[0], Size: int64(len(pair[1])), Typeflag: tar.TypeReg})
		if _, writeErr := archive.Write([]byte(pair[1])); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestEveryPackagingLoadsAlike(t *testing.T) {
	clean := must(policy.Load(folderOf(smallPolicy...)))
	if j := clean.Judge(t.Context(), shell("x")); j.Verdict != policy.Deny || j.Mode.Preset != policy.Careful || clean.Revision() == shipped().Revision() {
		t.Fatalf("got %s, %v, revision %s", j.Verdict, j.Mode, clean.Revision())
	}

	windows := folderOf(smallPolicy...)
	for _, file := range windows {
		file.Data = []byte("\ufeff" + strings.ReplaceAll(string(file.Data), "\n", "\r\n"))
	}
	windows["team_test.rego"], windows[".#team.rego"] = &fstest.MapFile{Data: []byte("broken")}, &fstest.MapFile{Data: []byte("broken")}

	dir := t.TempDir()
	bundle, configMap := filepath.Join(dir, "bundle.tar.gz"), filepath.Join(dir, "mount")
	err := errors.Join(
		os.WriteFile(bundle, bundleOf(t, append([]string{".manifest", "{}"}, smallPolicy...)...), 0o600),
		os.CopyFS(filepath.Join(configMap, "..2026_01_01"), folderOf(smallPolicy...)),
		os.Symlink("..2026_01_01", filepath.Join(configMap, "..data")),
	)
	for _, name := range []string{"team.rego", "team", "sayso.yaml"} {
		err = errors.Join(err, os.Symlink("..data/"+name, filepath.Join(configMap, name)))
	}
	if err != nil {
		t.Fatal(err)
	}

	for name, files := range map[string]fs.FS{"CRLF and BOM": windows, "bundle": must(policy.Open(bundle)), "ConfigMap": must(policy.Open(configMap))} {
		if p, err := policy.Load(files); err != nil || p.Revision() != clean.Revision() {
			t.Errorf("%s: loads differently: %v", name, err)
		}
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	loop := t.TempDir()
	if err := os.Symlink(".", filepath.Join(loop, "again")); err != nil {
		t.Fatal(err)
	}
	bundle := bundleOf(t, smallPolicy...)
	for want, files := range map[string]fs.FS{
		"a.rego:3: unexpected":                    folderOf("a.rego", "package sayso.a\n\ndeny contains {{ if"),
		"a.rego:2: allow is a set of entries":     folderOf("a.rego", "package sayso.a\nallow if true"),
		"a.rego:2: http.send is not available":    folderOf("a.rego", "package sayso.a\nx := http.send({})"),
		"sayso.yaml:2: ":                          folderOf("sayso.yaml", "preset: careful\n\tobserve: true"),
		"tables/a.yaml:3: ":                       folderOf("tables/a.yaml", "version: 1\nprograms:\n  x: no_such_class"),
		"data.json:1: the data is not an object":  folderOf("data.json", "[1]"),
		"conflicting rule for data path":          folderOf("data.json", `{"sayso": {"team": {"deny": []}}}`, "team.rego", oneRule),
		"b.tar.gz: not an OPA bundle":             folderOf("b.tar.gz", "this is no archive"),
		"b.tar.gz: reading the bundle":            folderOf("b.tar.gz", string(bundle[:len(bundle)-6])),
		"team.rego: a bundle holds a second file": folderOf("b.tar.gz", string(bundle), "team.rego", oneRule),
		"a.rego: the file is UTF-16":              folderOf("a.rego", "\xff\xfep\x00"),
		"does a symbolic link lead back up":       os.DirFS(loop),
		"cannot be read":                          os.DirFS(filepath.Join(loop, "gone")),
	} {
		p, err := policy.Load(files)
		if _, ok := errors.AsType[policy.Problems](err); !ok || p != nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckFindsEachMistakeAndNothingElse(t *testing.T) {
	files := os.DirFS("testdata/mistakes")
	wanted := map[string]string{}
	for _, name := range must(fs.Glob(files, "*")) {
		for i, line := range strings.Split(string(must(fs.ReadFile(files, name))), "\n") {
			if _, want, ok := strings.Cut(line, "# want: "); ok {
				wanted[fmt.Sprintf("%s:%d", name, i+1)] = want
			}
		}
	}
	for _, problem := range policy.Check(files) {
		place := fmt.Sprintf("%s:%d", problem.File, problem.Line)
		want, ok := wanted[place]
		if !ok || !strings.Contains(problem.String(), want) || problem.Warning != strings.HasPrefix(want, "warning") {
			t.Errorf("got %q, want %q", problem, want)
		}
		delete(wanted, place)
	}
	for place, want := range wanted {
		t.Errorf("%s: nothing reported, want %q", place, want)
	}
}

func TestFailingTestsAndCoverageAreReported(t *testing.T) {
	report := must(policy.Test(t.Context(), folderOf(
		"a.rego", `package sayso.a
deny contains {"id": "by_rego", "reason": "R."} if input.action.program == "r"
deny contains {"id": "by_case", "reason": "R."} if input.action.program == "c"
deny contains {"id": "by_none", "reason": "R."} if input.action.program == "n"
deny contains {"id": "broken", "reason": "R."} if { input.action.program == "b"; 1 / count(input.action.flags) }`,
		"a_test.rego", `package sayso.a
test_passes if count(deny) == 1 with input.action.program as "r"
test_fails if { print("look"); count(deny) == 1 with input.action.program as "z" }
todo_test_later if false`,
		"cases.yaml", `- {command: c, want: deny}
- {command: c, want: allow}
- {command: c, not_rule: a.by_case}
- {command: c, not_rule: a.misspelt}
- {command: c, rule: a.by_none}
- {command: b, want: deny}
- {command: c, want_command: d}
- {command: c, want_message: Welcome}`)))
	want := []string{"", "look", "", "", "got deny, want allow", "a.by_case fired", "names no rule", "did not fire", "a.broken failed", `want "d"`, "lacks"}
	if len(report.Results) != len(want) {
		t.Fatalf("got %v", report.Results)
	}
	for i, result := range report.Results {
		if !strings.Contains(result.Failure, want[i]) || (result.Failure == "") != (want[i] == "") || result.Skipped != (i == 2) {
			t.Errorf("got %+v, want a failure with %q", result, want[i])
		}
	}
	if report.Rules != 4 || len(report.Untested) != 2 || report.Untested[0].ID != "a.by_none" {
		t.Errorf("%d rules, untested: %v", report.Rules, report.Untested)
	}
}
