// Package testenv finds the real parts that tests run against. A missing part skips the test with the reason,
// and fails it in CI.
package testenv

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Patience is how long a test waits for something that should happen at once. It is generous, for busy machines.
const Patience = time.Minute

// Missing skips the test for want of a part, or fails it when CI is set.
func Missing(tb testing.TB, part, fix string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s is missing: %s", part, fix)
	}
	tb.Skipf("%s is missing: %s", part, fix)
}

// Program returns the path of a program from the checkout's .tools/bin or from PATH.
func Program(tb testing.TB, name, fix string) string {
	tb.Helper()
	for _, candidate := range []string{filepath.Join(Root(tb), ".tools", "bin", name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	Missing(tb, name, fix)
	return ""
}

// Root returns the root of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run inside the checkout")
	return ""
}

// Shared returns the path of a file of real inputs, such as "corpus/everyday.jsonl", and whether it is there.
// Such files are no part of the repository: they lie under SAYSO_SHARED, or in ../shared beside the checkout.
func Shared(tb testing.TB, name string) (string, bool) {
	tb.Helper()
	dir := os.Getenv("SAYSO_SHARED")
	if dir == "" {
		dir = filepath.Join(Root(tb), "..", "shared")
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	_, err := os.Stat(path)
	return path, err == nil
}

// Sources returns the server's code as one text, less the tests with their made-up secrets. A benchmark that repeats
// a short text instead flatters a scanner, because the processor learns its branches.
func Sources(tb testing.TB) string {
	tb.Helper()
	var text strings.Builder
	root := os.DirFS(filepath.Join(Root(tb), "server"))
	err := fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		text.Write(source)
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return text.String()
}

// Eventually polls until done reports true, and fails the test after [Patience]. It is for state that
// announces no event, such as another process's.
func Eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(Patience); !done(); <-tick.C {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}
