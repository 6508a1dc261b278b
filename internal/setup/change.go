package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sayso-gate/sayso/internal/atomicfile"
)

// A Change is the planned content of one file. Nil content means that the file does not exist.
type Change struct {
	Path     string
	Old, New []byte
}

// Needed reports whether the file differs from the plan.
func (c Change) Needed() bool { return (c.Old == nil) != (c.New == nil) || !bytes.Equal(c.Old, c.New) }

// Apply replaces the file in one step. It keeps the file's mode and, as dotfile managers need, a link to it.
func (c Change) Apply() error {
	if !c.Needed() {
		return nil
	}
	now, err := planFor(c.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now.Old, c.Old) {
		return fmt.Errorf("%s changed a moment ago, so it was left alone: run the command again", c.Path)
	}
	if c.New == nil {
		err = os.Remove(c.Path)
	} else {
		err = replace(c.Path, c.New)
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("you may not change %s (machine-wide settings need sudo): %w", c.Path, err)
	}
	return err
}

// planFor returns the change that leaves a file as it is.
func planFor(path string) (Change, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Change{}, err
	}
	return Change{Path: path, Old: data, New: data}, nil
}

func replace(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(path, data, mode)
}
