// Command sayso is the gate's server and its command line for approvers and policy authors.
package main

import (
	"os"

	"github.com/sayso-gate/sayso/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
