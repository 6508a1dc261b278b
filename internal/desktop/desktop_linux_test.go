package desktop_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/sayso-gate/sayso/internal/desktop"
)

// fakeProgram makes name the only program on the PATH, and returns a reader of its arguments.
func fakeProgram(t *testing.T, name string) func() string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\nprintf '%s\\n' \"$@\" > \"$0.args\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(path))
	t.Setenv("DISPLAY", ":test")
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("BROWSER", "")
	return func() string {
		args, _ := os.ReadFile(path + ".args")
		return string(args)
	}
}

func TestANotificationStaysText(t *testing.T) {
	args := fakeProgram(t, "notify-send")
	err := desktop.Notify(t.Context(), "--help", "<a href=x>\x1b")
	if want := "--app-name=sayso\n--\n--help\n&lt;a href=x&gt;\\\\x1b\n"; args() != want || err != nil {
		t.Errorf("got %q, %v", args(), err)
	}
	t.Setenv("DISPLAY", "")
	if err := desktop.Notify(t.Context(), "a", "b"); !errors.Is(err, desktop.ErrNoDesktop) {
		t.Errorf("with no display: %v", err)
	}
}

func TestBrowseOpensOnlyWebAddresses(t *testing.T) {
	args := fakeProgram(t, "xdg-open")
	if err := desktop.Browse("file:///tmp/x"); err == nil || args() != "" {
		t.Errorf("a file was opened: %q", args())
	}
	if err := desktop.Browse("http://127.0.0.1:1/#signin=x"); err != nil {
		t.Error(err)
	}
}
