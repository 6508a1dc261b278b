package decisionscmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

func watchCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print decisions as they are made",
		Long: `Print decisions as they are made, until interrupted. It rides out a restart of the server
with no gap and no repeat. Each JSON line has a "cursor", from which --cursor resumes.`,
		Example: `  sayso decisions watch
  sayso decisions watch --verdict deny
  sayso decisions watch --json --cursor CURSOR`,
		Args: cobra.NoArgs,
	}
	options := sayso.WatchOptions{Filter: addFilter(cmd)}
	cmd.Flags().StringVar(&options.Cursor, "cursor", "", "start after this `cursor`")
	cmd.Flags().BoolVar(&options.FromStart, "from-start", false, "start at the oldest decision that is kept")
	cmd.MarkFlagsMutuallyExclusive("cursor", "from-start")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		options.Started = func(string) { cmd.PrintErrln("Watching " + gate.Addr() + ".") }
		p := newPrinter(cmd.OutOrStdout(), *asJSON)
		for entry, err := range gate.WatchDecisions(cmd.Context(), options) {
			switch {
			case cmd.Context().Err() != nil:
				return nil
			case err != nil:
			case entry.Decision != nil:
				entry.Decision.Cursor = entry.Cursor
				err = p.decision(entry.Decision)
			case !*asJSON:
				_, err = fmt.Fprintln(p.rows, view.Faint.Paint(card.Line(view.Event(entry.Event))))
			}
			if err == nil {
				err = p.out.Flush()
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return cmd
}
