// Package grantscmd is `sayso grants`: list and revoke standing approvals.
package grantscmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// Command returns `sayso grants`.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "grants",
		Short:   "List and revoke standing approvals",
		Long:    `A grant is a standing yes for one agent in one workspace. Give one with "sayso approvals approve --for".`,
		Example: "  sayso grants list\n  sayso grants revoke ID",
	}
	server := console.NewConnection(cmd)
	cmd.AddCommand(listCommand(server), revokeCommand(server))
	return cmd
}

func listCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the grants in force",
		Example: "  sayso grants list\n  sayso grants list --json",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		grants, err := list(cmd.Context(), saysov1.NewApprovalServiceClient(gate.Conn()))
		if err != nil {
			return err
		}
		if *asJSON {
			for _, g := range grants {
				if err := console.WriteJSON(cmd.OutOrStdout(), g); err != nil {
					return err
				}
			}
			return nil
		}
		if len(grants) == 0 {
			cmd.PrintErrln("There are no grants.")
			return nil
		}
		table := console.NewTable(cmd.OutOrStdout(), "ID", "AGENT", "WORKSPACE", "HOLDS", "USES", "BY", "COVERS")
		for _, g := range grants {
			var by []string
			for _, person := range g.GetGrantedBy() {
				by = append(by, view.Person(person))
			}
			table.Row(g.GetId(), view.Agent(g.GetAgent()), g.GetWorkspace(), view.Lasting(g),
				strconv.FormatInt(g.GetUses(), 10), strings.Join(by, ", "), g.GetDescription())
		}
		return table.Flush()
	})
	return cmd
}

func revokeCommand(server *console.Connection) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID...",
		Short:   "End grants, so that their calls are asked about again",
		Example: "  sayso grants revoke ID",
		Args:    cobra.MinimumNArgs(1),
		RunE: server.Run(func(cmd *cobra.Command, args []string, gate *sayso.Client) error {
			client := saysov1.NewApprovalServiceClient(gate.Conn())
			grants, err := list(cmd.Context(), client)
			if err != nil {
				return err
			}
			ids := make([]string, len(grants))
			for i, g := range grants {
				ids[i] = g.GetId()
			}
			// One wrong id must not leave the other grants in force.
			var failures []error
			for _, prefix := range args {
				if err := revoke(cmd, client, prefix, ids); err != nil {
					failures = append(failures, errors.New(console.Explain(err)))
				}
			}
			return errors.Join(failures...)
		}),
	}
}

func revoke(cmd *cobra.Command, client saysov1.ApprovalServiceClient, prefix string, ids []string) error {
	id, err := console.Complete(prefix, ids)
	if err != nil {
		return err
	}
	reply, err := client.RevokeGrant(cmd.Context(), &saysov1.RevokeGrantRequest{Id: cmp.Or(id, prefix)})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "Revoked:", card.Line(reply.GetGrant().GetDescription()))
	return err
}

func list(ctx context.Context, client saysov1.ApprovalServiceClient) ([]*saysov1.Grant, error) {
	var grants []*saysov1.Grant
	for request := (&saysov1.ListGrantsRequest{}); ; {
		page, err := client.ListGrants(ctx, request)
		if err != nil {
			return nil, err
		}
		grants = append(grants, page.GetGrants()...)
		if request.Page = page.GetNextPage(); request.Page == "" {
			return grants, nil
		}
	}
}
