package decisionscmd

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// recent is how many of the newest decisions part of an id is looked for in.
const recent = 1000

func listCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List decisions, newest first",
		Example: `  sayso decisions list
  sayso decisions list --verdict deny --since 24h
  sayso decisions list --session ID --oldest-first --limit 0
  sayso decisions list --json --limit 0 | jq .verdict`,
		Args: cobra.NoArgs,
	}
	request := &saysov1.DecisionServiceListRequest{Filter: AddFilter(cmd)}
	cmd.Flags().BoolVar(&request.OldestFirst, "oldest-first", false, "start at the oldest")
	limit := cmd.Flags().Int("limit", 50, "the most to list; 0 lists all")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object a line")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		if *limit < 0 {
			return console.Usagef("--limit cannot be negative; 0 lists all")
		}
		p := newPrinter(cmd.OutOrStdout(), *asJSON)
		err := each(cmd.Context(), saysov1.NewDecisionServiceClient(gate.Conn()), request, *limit, p.decision)
		if flushErr := p.out.Flush(); err == nil {
			err = flushErr
		}
		if err == nil && p.count == 0 && !*asJSON {
			cmd.PrintErrln("No decisions match.")
		}
		return err
	})
	return cmd
}

// A printer writes decisions as rows or as JSON lines.
type printer struct {
	out    *bufio.Writer
	rows   io.Writer // out, for text with colours
	width  int
	asJSON bool
	count  int
}

func newPrinter(out io.Writer, asJSON bool) *printer {
	buffered := bufio.NewWriter(out)
	return &printer{out: buffered, rows: view.WriterVia(out, buffered), width: view.Width(out), asJSON: asJSON}
}

func (p *printer) decision(d *saysov1.Decision) error {
	if p.count++; p.asJSON {
		return console.WriteJSON(p.out, d)
	}
	text := view.Fit(view.DecisionRow(d), p.width) + "\n"
	if p.count == 1 {
		text = view.Fit(view.DecisionHeader(d), p.width) + "\n" + text
	}
	_, err := io.WriteString(p.rows, text)
	return err
}

func showCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "show [ID]",
		Short:   "Show one decision in full; with no ID, the newest",
		Long:    "Show one decision in full; with no ID, the newest. For a recent one, a unique beginning or end of its ID will do.",
		Example: "  sayso decisions show\n  sayso decisions show ID --json",
		Args:    cobra.MaximumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON object")
	cmd.RunE = server.Run(func(cmd *cobra.Command, args []string, gate *sayso.Client) error {
		found, err := find(cmd.Context(), saysov1.NewDecisionServiceClient(gate.Conn()), strings.Join(args, ""))
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		if *asJSON {
			return console.WriteJSON(out, found.GetDecision())
		}
		sheet := view.Sheet{Width: view.Width(out)}
		sheet.Decision(found.GetDecision(), found.GetEvents())
		_, err = io.WriteString(view.Writer(out), sheet.String())
		return err
	})
	return cmd
}

func find(ctx context.Context, client saysov1.DecisionServiceClient, id string) (*saysov1.DecisionServiceGetResponse, error) {
	limit, missing := 1, errors.New("nothing has been decided yet")
	if id != "" {
		found, err := client.Get(ctx, &saysov1.DecisionServiceGetRequest{Id: id})
		if code := status.Code(err); code != codes.NotFound && code != codes.InvalidArgument {
			return found, err
		}
		limit, missing = recent, err
	}
	var ids []string
	err := each(ctx, client, &saysov1.DecisionServiceListRequest{}, limit, func(d *saysov1.Decision) error {
		ids = append(ids, d.GetId())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if id == "" {
		id = strings.Join(ids, "")
	} else if id, err = console.Complete(id, ids); err != nil {
		return nil, err
	}
	if id == "" {
		return nil, missing
	}
	return client.Get(ctx, &saysov1.DecisionServiceGetRequest{Id: id})
}
