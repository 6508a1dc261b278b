// Package decisionscmd is `sayso decisions`: read, follow, export and verify the record.
package decisionscmd

import (
	"context"

	"github.com/spf13/cobra"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

const pageSize = 1000

// Command returns `sayso decisions`.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "decisions",
		Short: "Read the record of what was decided",
		Long:  "Read the record of what was decided. It takes a viewer's token, or an approver's for their own part of it.",
		Example: `  sayso decisions list --verdict deny --since 24h
  sayso decisions watch
  sayso decisions export --format csv > decisions.csv`,
	}
	server := console.NewConnection(cmd)
	cmd.AddCommand(listCommand(server), showCommand(server), watchCommand(server), exportCommand(server), verifyCommand(server))
	return cmd
}

// each visits up to limit decisions, or all if limit is 0, holding one page at a time.
func each(ctx context.Context, client saysov1.DecisionServiceClient, request *saysov1.DecisionServiceListRequest, limit int, visit func(*saysov1.Decision) error) error {
	for count := 0; ; {
		if request.Limit = pageSize; limit > 0 {
			request.Limit = int32(min(pageSize, limit-count))
		}
		page, err := client.List(ctx, request)
		if err != nil {
			return err
		}
		for _, d := range page.GetDecisions() {
			if err := visit(d); err != nil {
				return err
			}
			if count++; count == limit {
				return nil
			}
		}
		if request.Page = page.GetNextPage(); request.Page == "" {
			return nil
		}
	}
}
