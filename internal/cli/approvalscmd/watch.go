package approvalscmd

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/inbox"
	"github.com/sayso-gate/sayso/internal/view"
)

func watchCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Print the approvals that wait, then each change",
		Long:    "Print the approvals that wait, then each change, until interrupted. It rides out a restart of the server.",
		Example: "  sayso approvals watch --notify\n  sayso approvals watch --json",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	notify := cmd.Flags().Bool("notify", false, "raise a desktop notification for new approvals")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		out := view.Writer(cmd.OutOrStdout())
		report := func(c inbox.Change) error {
			switch {
			case c.Lost != nil:
				cmd.PrintErrln("Lost the server; trying again.")
			case c.Synced && !*asJSON:
				cmd.PrintErrln("Watching " + gate.Addr() + ".")
			case c.Approval != nil && *asJSON:
				return console.WriteJSON(cmd.OutOrStdout(), c.Approval)
			case c.Approval != nil:
				return printChange(out, c.Approval)
			}
			return nil
		}
		if *notify {
			report = inbox.Notifying(cmd.Context(), report)
		}
		return inbox.Follow(cmd.Context(), saysov1.NewApprovalServiceClient(gate.Conn()), report)
	})
	return cmd
}

func printChange(out io.Writer, a *saysov1.Approval) error {
	style := view.Yellow
	if !view.Open(a) {
		style = view.Plain
	}
	_, err := fmt.Fprintf(out, "%s  %s  %s  %s  %s\n", view.Faint.Paint(time.Now().Format(time.TimeOnly)), card.Line(a.GetId()),
		card.Line(view.Agent(a.GetCaller())), style.Paint(card.Line(view.Status(a))), view.Bold.Paint(card.Line(title(a))))
	return err
}

func inboxCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inbox",
		Short: "Answer approvals as they arrive, with one key each",
		Long: `Answer approvals as they arrive.

  a  approve               r  reject with a reason (the agent waits while you type)
  n  approve with a note   x  reject
  e  edit, then approve    g  approve, and stop asking for a while

The arrow keys move between approvals, space and PgUp scroll, and q quits.`,
		Example: "  sayso approvals inbox\n  sayso approvals inbox --notify=false",
		Args:    cobra.NoArgs,
	}
	notify := cmd.Flags().Bool("notify", true, "raise a desktop notification for new approvals")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		streams := console.StreamsOf(cmd)
		if !streams.Interactive() {
			return errors.New("the inbox needs a terminal; in a script, use `sayso approvals watch` with `approve` and `reject`")
		}
		return inbox.Run(cmd.Context(), inbox.Config{
			Client: saysov1.NewApprovalServiceClient(gate.Conn()), In: streams.In, Out: streams.Out, Server: gate.Addr(), Notify: *notify,
		})
	})
	return cmd
}
