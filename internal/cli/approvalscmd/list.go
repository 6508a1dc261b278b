package approvalscmd

import (
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// maxCell is how much of a title a row shows.
const maxCell = 100

func listCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the approvals that wait, oldest first",
		Example: "  sayso approvals list\n  sayso approvals list --json | jq -r .id",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		client, out := saysov1.NewApprovalServiceClient(gate.Conn()), cmd.OutOrStdout()
		if *asJSON {
			return eachOpen(cmd.Context(), client, func(a *saysov1.Approval) error { return console.WriteJSON(out, a) })
		}
		table, count := console.NewTable(out, "ID", "STATE", "EXPIRES", "AGENT", "CALL"), 0
		err := eachOpen(cmd.Context(), client, func(a *saysov1.Approval) error {
			count++
			table.Row(a.GetId(), view.Word(a.GetState()), view.Span(time.Until(a.GetDeadline().AsTime())), view.Agent(a.GetCaller()), title(a))
			return nil
		})
		if err != nil {
			return err
		}
		if count == 0 {
			cmd.PrintErrln("Nothing is waiting.")
			return nil
		}
		return table.Flush()
	})
	return cmd
}

func title(a *saysov1.Approval) string {
	if a.GetPhase() == saysov1.Phase_PHASE_RESULT {
		return "result of " + card.Clip(a.GetTitle(), maxCell)
	}
	return card.Clip(a.GetTitle(), maxCell)
}

func showCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show ID",
		Short:   "Show a whole call, what it will do and why it is asked about",
		Example: "  sayso approvals show ID",
		Args:    cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON object")
	cmd.RunE = server.Run(func(cmd *cobra.Command, args []string, gate *sayso.Client) error {
		a, err := find(cmd.Context(), saysov1.NewApprovalServiceClient(gate.Conn()), args[0])
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if *asJSON {
			return console.WriteJSON(out, a)
		}
		sheet := view.Sheet{Width: view.Width(out)}
		sheet.Field("Approval", view.Plain, a.GetId())
		sheet.Field("Status", view.Plain, view.Status(a), view.Deadline(a, time.Now()))
		sheet.Approval(a)
		if view.Open(a) {
			sheet.Block("A grant (--for) would cover", view.Offer(a, saysov1.GrantWidth_GRANT_WIDTH_UNSPECIFIED))
			sheet.Block("A wider one (--for and --pattern) would cover", view.Offer(a, saysov1.GrantWidth_GRANT_WIDTH_PATTERN))
		}
		_, err = io.WriteString(view.Writer(out), sheet.String())
		return err
	})
	return cmd
}
