// Package cli wires the command groups of the sayso program together.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/approvalscmd"
	"github.com/sayso-gate/sayso/internal/cli/bridgecmd"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/decisionscmd"
	"github.com/sayso-gate/sayso/internal/cli/democmd"
	"github.com/sayso-gate/sayso/internal/cli/evalcmd"
	"github.com/sayso-gate/sayso/internal/cli/grantscmd"
	"github.com/sayso-gate/sayso/internal/cli/learncmd"
	"github.com/sayso-gate/sayso/internal/cli/logincmd"
	"github.com/sayso-gate/sayso/internal/cli/policycmd"
	"github.com/sayso-gate/sayso/internal/cli/proxycmd"
	"github.com/sayso-gate/sayso/internal/cli/servecmd"
	"github.com/sayso-gate/sayso/internal/cli/setupcmd"
	"github.com/sayso-gate/sayso/internal/cli/storecmd"
	"github.com/sayso-gate/sayso/internal/cli/tokencmd"
	"github.com/sayso-gate/sayso/internal/version"
)

// Main runs the command that the process was started with and returns its exit code.
// The first interrupt cancels the command's context; a second one ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return console.Run(ctx, root(), os.Args[1:], console.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

func root() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sayso",
		Short: "A gate between AI agents and their tools",
		Long: `sayso stands between an AI agent and its tools. Rego rules answer first, and
what they leave open goes to a person. Every answer says why, and what to do next.`,
		Example: `  sayso demo                      see it work, with nothing to set up
  sayso serve                     start the gate
  sayso eval 'git push --force'   ask the rules about a command
  sayso approvals inbox           answer the calls that are waiting`,
		Version: version.String(),
	}
	cmd.AddCommand(servecmd.Command(), tokencmd.Command())
	cmd.AddCommand(approvalscmd.Command())
	cmd.AddCommand(bridgecmd.Command())
	cmd.AddCommand(decisionscmd.Command())
	cmd.AddCommand(democmd.Command())
	cmd.AddCommand(grantscmd.Command())
	cmd.AddCommand(storecmd.Command())
	cmd.AddCommand(logincmd.Login(), logincmd.Logout(), logincmd.Open())
	cmd.AddCommand(setupcmd.Setup(), setupcmd.Doctor(), setupcmd.Pause(), setupcmd.Run())
	cmd.AddCommand(proxycmd.MCP(), proxycmd.ACP())
	cmd.AddCommand(versionCommand())
	cmd.AddCommand(evalcmd.Command())
	cmd.AddCommand(policycmd.Command(learncmd.Policy()...), learncmd.Report())
	arrangeHelp(cmd)
	return cmd
}
