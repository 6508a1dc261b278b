package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this program",
		Example: "  sayso version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "sayso version", version.String())
			return err
		},
	}
}
