// Package pi gates Pi through an extension, sayso.ts, that calls the hook.
package pi

import (
	_ "embed" // for sayso.ts

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/hook/internal/plugin"
)

//go:embed sayso.ts
var source string

// Adapter returns the adapter.
func Adapter() adapter.Adapter { return adapter.Adapter{Read: plugin.Read} }

// Extension returns the file for Pi's extensions folder.
func Extension(command []string) []byte { return plugin.Bundle(source, command) }
