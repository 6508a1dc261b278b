// Package approvalscmd is `sayso approvals`: see and answer the calls that wait for a person.
package approvalscmd

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

// Command returns `sayso approvals`.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "See and answer the calls that wait for a person",
		Long: `See and answer the calls that wait for a person. It takes an approver's token.

Wherever an ID is asked for, its first 8 or last 4 characters will do, if they are unique.`,
		Example: `  sayso approvals inbox
  sayso approvals list
  sayso approvals reject ID --reason "Use the staging database."`,
	}
	server := console.NewConnection(cmd)
	cmd.AddCommand(inboxCommand(server), listCommand(server), showCommand(server),
		approveCommand(server), rejectCommand(server), watchCommand(server))
	return cmd
}

// eachOpen visits the open approvals, oldest first.
func eachOpen(ctx context.Context, client saysov1.ApprovalServiceClient, visit func(*saysov1.Approval) error) error {
	request := &saysov1.ApprovalServiceListRequest{}
	for {
		page, err := client.List(ctx, request)
		if err != nil {
			return err
		}
		for _, a := range page.GetApprovals() {
			if err := visit(a); err != nil {
				return err
			}
		}
		if request.Page = page.GetNextPage(); request.Page == "" {
			return nil
		}
	}
}

// find returns the approval with that id, or the open one whose id begins or ends so.
func find(ctx context.Context, client saysov1.ApprovalServiceClient, id string) (*saysov1.Approval, error) {
	reply, missing := client.Get(ctx, &saysov1.ApprovalServiceGetRequest{Id: id})
	if code := status.Code(missing); code != codes.NotFound && code != codes.InvalidArgument {
		return reply.GetApproval(), missing
	}
	var ids []string
	err := eachOpen(ctx, client, func(a *saysov1.Approval) error {
		ids = append(ids, a.GetId())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if id, err = console.Complete(id, ids); err != nil {
		return nil, err
	}
	if id == "" {
		return nil, missing
	}
	reply, err = client.Get(ctx, &saysov1.ApprovalServiceGetRequest{Id: id})
	return reply.GetApproval(), err
}
