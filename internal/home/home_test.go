package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestFolders(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root)
	t.Setenv("USERPROFILE", root)
	t.Setenv("AppData", filepath.Join(root, "roaming"))
	for _, c := range []struct{ goos, xdg, want string }{
		{"linux", "", ".config/sayso"},
		{"linux", "relative", ".config/sayso"},
		{"darwin", "", "Library/Application Support/sayso"},
		{"darwin", filepath.Join(root, "xdg"), "xdg/sayso"},
		{"windows", "", "roaming/sayso"},
	} {
		t.Setenv("XDG_CONFIG_HOME", c.xdg)
		if got, err := locate(c.goos, "XDG_CONFIG_HOME", "AppData", ".config"); got != filepath.Join(root, c.want) || err != nil {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestLoginLifetime(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	want := Login{Addr: "gate.example:7471", Token: "t", CAFile: "/ca.pem"}
	if err := SaveLogin("codex", want); err != nil {
		t.Fatal(err)
	}
	if got, err := LoadLogin("codex"); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	path, _ := LoginPath("codex")
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	if err := errors.Join(RemoveLogin("codex"), RemoveLogin("codex")); err != nil {
		t.Error(err)
	}
	if _, err := LoadLogin("codex"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after removal: %v", err)
	}
	if err := SaveLogin("../person", want); err == nil {
		t.Error("a name left the logins folder")
	}
}

func TestLoginFileContents(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	path, _ := LoginPath(Person)
	for content, want := range map[string]string{
		"\uFEFF{\"version\":1,\r\n\"token\":\"t\"}": "",
		`{"version":2}`: "upgrade sayso",
		`{"version":`:   "sign in again",
	} {
		if err := replaceFile(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		login, err := LoadLogin(Person)
		if want == "" && login.Token != "t" || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %+v, %v", content, login, err)
		}
	}
}
