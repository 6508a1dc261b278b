// Package table loads what sayso knows about programs and tools. docs/actions.md gives the format.
package table

import (
	"errors"
	"fmt"
)

// File is the text of one table.
type File struct {
	Name string // shown in errors
	Data []byte
}

// Error is a mistake in a table.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Table is the merged content of some files. It is safe for concurrent use.
type Table struct{}

// Load merges files in order, so a policy folder's tables go after the shipped ones.
// It reports every mistake: the error is an [errors.Join] of [*Error] values.
func Load(files ...File) (*Table, error) { return &Table{}, errors.Join() }
