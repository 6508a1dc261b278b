package suggest

import (
	"io/fs"
	"slices"
	"testing/fstest"
)

// overlay returns base, which may be nil, with more files at its top.
func overlay(base fs.FS, more map[string]string) fs.FS {
	top := fstest.MapFS{}
	for name, text := range more {
		top[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if base == nil {
		return top
	}
	return layers{base, top}
}

type layers struct {
	base fs.FS
	top  fstest.MapFS
}

func (l layers) Open(name string) (fs.File, error) {
	if l.top[name] != nil {
		return l.top.Open(name)
	}
	return l.base.Open(name)
}

func (l layers) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(l.base, name)
	if err != nil || name != "." {
		return entries, err
	}
	more, err := l.top.ReadDir(name)
	return slices.Concat(entries, more), err
}
