// Package console is what the sayso commands share: streams, exit codes, JSON lines, tables and
// the flags that say which server to talk to.
//
// A command reads and writes only its cobra streams and returns its error. [Run] prints the error
// and picks the exit code, in the program and in tests alike.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sayso-gate/sayso/internal/card"
)

// Exit codes that every command shares.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Streams are a command's standard input, output and error.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// StreamsOf returns the streams that cmd was given.
func StreamsOf(cmd *cobra.Command) Streams {
	return Streams{In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
}

// Interactive reports whether a person can be asked: input and output are both a terminal.
func (s Streams) Interactive() bool { return IsTerminal(s.In) && IsTerminal(s.Out) }

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd()))
}

// An ExitError ends the program with a chosen code. Nothing is printed if Err is nil.
type ExitError struct {
	Code int
	Err  error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Code)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Exit returns an error that ends the program with code and prints nothing.
func Exit(code int) error { return &ExitError{Code: code} }

// Usagef returns an error for a command that was typed wrongly. It exits 2 and points to the help.
func Usagef(format string, args ...any) error {
	return &ExitError{Code: exitUsage, Err: fmt.Errorf(format, args...)}
}

// Run executes root with args, prints any error, and returns the exit code.
func Run(ctx context.Context, root *cobra.Command, args []string, streams Streams) int {
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return Usagef("%w", err) })
	checkUsage(root)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*ExitError](err)
	switch {
	case !ok && ctx.Err() != nil:
		return exitInterrupted
	case !ok:
		exit = &ExitError{Code: exitFailed, Err: err}
	case exit.Err == nil:
		return exit.Code
	}
	text := "sayso: " + card.Safe(Explain(err)) + "\n"
	if exit.Code == exitUsage {
		text += "See `" + cmd.CommandPath() + " --help`.\n"
	}
	_, _ = io.WriteString(streams.Err, text) // There is nowhere left to report a failure to.
	return exit.Code
}

// checkUsage makes wrong arguments a usage error throughout the tree. Left alone, cobra answers a
// misspelt subcommand of a group with the group's help and exit code 0.
func checkUsage(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		checkUsage(sub)
	}
	if !cmd.Runnable() && cmd.HasSubCommands() {
		cmd.Args = noSuchCommand
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return Usagef("%w", err)
			}
			return nil
		}
	}
}

func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}
