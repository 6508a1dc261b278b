package policycmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
	"github.com/sayso-gate/sayso/policy"
)

func checkCommand(where *location) *cobra.Command {
	var asJSON, strict bool
	cmd := &cobra.Command{
		Use:   "check [DIR]",
		Short: "Find mistakes in a policy, with file and line",
		Long: `Report all that would stop a policy from loading, and what would load but not work:
a misspelt input field or set name, a duplicate id, an except that names no rule,
and a deny or ask that would vanish because its text reads a key that may be absent.

A rule that defeats the index is a warning, which fails the check only with --strict.`,
		Example: `  sayso policy check --policy policy
  sayso policy check --policy bundle.tar.gz --strict`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := where.open(args)
			if err != nil {
				return err
			}
			var lines []string
			warnings := 0
			for _, problem := range where.locate(policy.Check(files)) {
				if lines = append(lines, problem.String()); problem.Warning {
					warnings++
				}
				if asJSON {
					if err := console.WriteJSON(cmd.OutOrStdout(), problem); err != nil {
						return err
					}
				}
			}
			failures := len(lines) - warnings
			if !asJSON {
				summary := fmt.Sprintf("%s and %s in %v.", view.Count(failures, "error"), view.Count(warnings, "warning"), where)
				if lines == nil {
					summary = fmt.Sprintf("No problems in %v.", where)
				}
				if err := writeLines(cmd.OutOrStdout(), append(lines, summary)...); err != nil {
					return err
				}
			}
			if failures > 0 || strict && warnings > 0 {
				return console.Exit(1)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object for each problem")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return cmd
}
