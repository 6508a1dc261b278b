// Package democmd is `sayso demo`.
package democmd

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/demo"
)

const readingPause = 1500 * time.Millisecond

// Command returns `sayso demo`.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See sayso work, with nothing to set up",
		Long: `Start a throw-away server and play a short agent transcript through it: an allow, a deny,
a rewrite, a masked secret, and an approval for you to answer here or in the dashboard.

None of the commands is executed and nothing is left behind. With no terminal, a script
rejects the approval and the demo ends by itself.`,
		Example: "  sayso demo\n  sayso demo --scripted",
		Args:    cobra.NoArgs,
	}
	scripted := cmd.Flags().Bool("scripted", false, "ask nothing and never pause, even in a terminal")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		streams := console.StreamsOf(cmd)
		config := demo.Config{Out: streams.Out}
		if streams.Interactive() && !*scripted {
			config.In, config.Pause = streams.In, readingPause
		}
		return demo.Run(cmd.Context(), config)
	}
	return cmd
}
