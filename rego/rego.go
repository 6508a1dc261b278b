// Package rego embeds the shipped packs with their tests, the tables of programs and tools, and the
// schema of the rules' input.
package rego

import (
	"embed"
	"io/fs"
)

//go:embed std tables
var files embed.FS

//go:embed schema/input.json
var schema string

// Files returns the folders std and tables.
func Files() fs.FS { return files }

// Schema returns the JSON schema of input, for editors and for `opa check --schema`.
func Schema() string { return schema }
