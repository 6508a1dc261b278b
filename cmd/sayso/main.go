// Command sayso is the gate's server and its command line for approvers and policy authors.
package main

import (
	"os"
	"runtime"

	"github.com/sayso-gate/sayso/internal/cli"
)

func main() {
	runtime.MemProfileRate = 0 // A dependency links the profiler, whose table takes over a megabyte and is never read.
	os.Exit(cli.Main())
}
