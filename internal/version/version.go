// Package version says which build of sayso is running.
package version

import "runtime/debug"

// release is set by the linker, with -X, in builds made outside a Git checkout.
var release string

// String returns the release, the module version that Go recorded in the binary, or "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
