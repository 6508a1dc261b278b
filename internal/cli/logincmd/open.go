package logincmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/desktop"
)

// Open returns `sayso open`.
func Open() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "open",
		Short: "Open the dashboard, signed in",
		Long: `Open the dashboard in your browser with a link that signs you in. The link works once,
for a few minutes. Where there is no browser, it is printed.`,
		Example: "  sayso open\n  sayso open --print",
		Args:    cobra.NoArgs,
	}
	printOnly := cmd.Flags().Bool("print", false, "print the link and open nothing")
	cmd.RunE = console.NewConnection(cmd).Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		link, err := saysov1.NewTokenServiceClient(gate.Conn()).CreateSignIn(cmd.Context(), &saysov1.CreateSignInRequest{})
		if err != nil {
			return err
		}
		text := card.Line(link.GetUrl())
		if !*printOnly {
			if err := desktop.Browse(link.GetUrl()); err != nil {
				cmd.PrintErrf("Could not open a browser (%s). This link signs you in, once:\n", card.Line(err.Error()))
			} else {
				text = "Opened the dashboard in your browser."
			}
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
		return err
	})
	return cmd
}
