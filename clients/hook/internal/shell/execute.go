package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	// maxOutput bounds each of the two streams, which are held until they have been checked.
	maxOutput = 16 << 20
	// linger is how long output is awaited from what a command left running, and a command that was told to stop.
	linger = time.Second
)

// execute runs the command and returns its standard output and standard error, in that order, and its exit status.
// The error says why the output cannot be checked.
func (c Command) execute(ctx context.Context) (sayso.Result, int, error) {
	var stdout, stderr capture
	cmd := exec.CommandContext(ctx, c.Shell, c.Flags, "--", c.Line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, &stdout, &stderr
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "SAYSO_") && strings.HasSuffix(name, "TOKEN")
	})
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = linger

	err := cmd.Run()
	status := 127 // What a shell gives for a program that it cannot start.
	if cmd.ProcessState == nil {
		fmt.Fprintf(&stderr, "sayso-hook: %v\n", err)
	} else if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		status = 128 + int(wait.Signal())
	} else {
		status = cmd.ProcessState.ExitCode()
	}
	if stdout.full || stderr.full {
		return sayso.Result{}, status, errors.New("it printed more than the limit of 16 MB. Send the output to a file and read a part")
	}
	parts := []sayso.Part{{Name: "stdout", Text: stdout.text}, {Name: "stderr", Text: stderr.text}}
	return sayso.Result{Parts: parts, IsError: status != 0}, status, nil
}

// A capture holds output. Past the limit it drops it, so that the command still runs to its end.
type capture struct {
	text []byte
	full bool
}

func (c *capture) Write(p []byte) (int, error) {
	if c.full = c.full || len(c.text)+len(p) > maxOutput; !c.full {
		c.text = append(c.text, p...)
	}
	return len(p), nil
}
