// Command sayso-hook asks sayso about one tool call. Harnesses start it before and after each.
package main

import (
	"os"

	"github.com/sayso-gate/sayso/clients/hook"
)

func main() {
	os.Exit(hook.Main(os.Args[1:], hook.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
