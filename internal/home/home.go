// Package home knows where sayso keeps a user's files, and stores the user's logins there.
//
//	         config                                 state
//	Linux    ~/.config/sayso                        ~/.local/state/sayso
//	macOS    ~/Library/Application Support/sayso    the same
//	Windows  %AppData%\sayso                        %LocalAppData%\sayso
//
// XDG_CONFIG_HOME and XDG_STATE_HOME are honoured on every system. The hook imports this
// package once per tool call, so it uses only the standard library.
package home

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// ConfigDir returns the folder for what the user edits or signs in to. It may not exist yet.
func ConfigDir() (string, error) {
	return locate(runtime.GOOS, "XDG_CONFIG_HOME", "AppData", ".config")
}

// StateDir returns the folder for what sayso writes by itself, and so the server's default
// data folder. It may not exist yet.
func StateDir() (string, error) {
	return locate(runtime.GOOS, "XDG_STATE_HOME", "LocalAppData", ".local/state")
}

// PolicyDir returns the folder for the user's own rules. It may not exist yet.
func PolicyDir() (string, error) {
	dir, err := ConfigDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "policy"), nil
}

func locate(goos, xdgVar, windowsVar, underHome string) (string, error) {
	// A relative path would let the folder that an agent works in supply the settings.
	if dir := os.Getenv(xdgVar); filepath.IsAbs(dir) {
		return filepath.Join(dir, "sayso"), nil
	}
	if dir := os.Getenv(windowsVar); goos == "windows" && filepath.IsAbs(dir) {
		return filepath.Join(dir, "sayso"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(dir) {
		return "", fmt.Errorf("cannot find your home folder: set HOME or %s to an absolute path", xdgVar)
	}
	if goos == "darwin" {
		underHome = "Library/Application Support"
	}
	return filepath.Join(dir, filepath.FromSlash(underHome), "sayso"), nil
}
