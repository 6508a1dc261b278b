package policycmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
	"github.com/sayso-gate/sayso/policy"
)

func testCommand(where *location) *cobra.Command {
	var asJSON, verbose bool
	var minCoverage int
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Run a policy's Rego tests and cases, and show the rules that none covers",
		Long: `Run the tests in *_test.rego and the cases in *cases.yaml. The commands in cases are
judged, never run. A rule is covered if some test or case makes it fire.`,
		Example: `  sayso policy test --policy policy
  sayso policy test --policy policy --min-coverage 100`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := where.open(args)
			if err != nil {
				return err
			}
			report, err := policy.Test(cmd.Context(), files)
			if err != nil {
				return where.notLoaded(err)
			}
			lines, failed := where.describe(&report, verbose)
			if asJSON {
				err = console.WriteJSON(cmd.OutOrStdout(), report)
			} else {
				err = writeLines(cmd.OutOrStdout(), lines...)
			}
			switch {
			case err != nil:
				return err
			case failed > 0:
				return console.Exit(1)
			case len(report.Results) == 0:
				return fmt.Errorf("there are no tests in %v; add a cases.yaml or a *_test.rego", where)
			case coverage(&report) < minCoverage:
				return fmt.Errorf("coverage is %d%%, below the %d%% asked for", coverage(&report), minCoverage)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "list the tests that pass too")
	cmd.Flags().IntVar(&minCoverage, "min-coverage", 0, "fail unless this `PERCENT` of the rules is covered")
	return cmd
}

func (l location) notLoaded(err error) error {
	if problems, ok := errors.AsType[policy.Problems](err); ok {
		return fmt.Errorf("the policy does not load:\n%w", l.locate(problems))
	}
	return err
}

func coverage(report *policy.Report) int {
	if report.Rules == 0 {
		return 100
	}
	return 100 * (report.Rules - len(report.Untested)) / report.Rules
}

func (l location) describe(report *policy.Report, verbose bool) (lines []string, failed int) {
	passed := 0
	for _, result := range report.Results {
		name := fmt.Sprintf("%s:%d: %s", l.path(result.File), result.Line, result.Name)
		switch {
		case result.Failure != "":
			failed++
			lines = append(lines, "FAIL "+name, "     "+strings.ReplaceAll(result.Failure, "\n", "\n     "))
		case result.Skipped:
			lines = append(lines, "SKIP "+name)
		default:
			if passed++; verbose {
				lines = append(lines, "ok   "+name)
			}
		}
	}
	for _, rule := range report.Untested {
		lines = append(lines, fmt.Sprintf("not covered: %s (%s:%d)", rule.ID, l.path(rule.File), rule.Line))
	}
	return append(lines,
		fmt.Sprintf("%d passed and %d failed in %v.", passed, failed, l),
		fmt.Sprintf("Coverage: %d of %s (%d%%).", report.Rules-len(report.Untested), view.Count(report.Rules, "rule"), coverage(report)),
	), failed
}
