// Package opencode gates opencode through a plugin, sayso.ts, that calls the hook.
package opencode

import (
	_ "embed" // for sayso.ts

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/hook/internal/plugin"
)

//go:embed sayso.ts
var source string

// Adapter returns the adapter.
func Adapter() adapter.Adapter { return adapter.Adapter{Read: plugin.Read} }

// Extension returns the file for opencode's plugins folder.
func Extension(command []string) []byte { return plugin.Bundle(source, command) }
