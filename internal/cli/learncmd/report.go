package learncmd

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// Report returns `sayso report`.
func Report() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Show what the policy costs people and agents",
		Long: `Show the share of calls settled without a person, the time that agents waited, the most
asked questions, what agents did after each deny rule, and the rules that never fired.`,
		Example: `  sayso report
  sayso report --since 30d --json`,
		Args: cobra.NoArgs,
	}
	request := &saysov1.ReportRequest{}
	addSince(cmd, &request.Since, "7d")
	asJSON := cmd.Flags().Bool("json", false, "print the report as one JSON object")
	cmd.RunE = console.NewConnection(cmd).Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		report, err := saysov1.NewDecisionServiceClient(gate.Conn()).Report(cmd.Context(), request)
		if err != nil {
			return err
		}
		if *asJSON {
			return console.WriteJSON(cmd.OutOrStdout(), report)
		}
		return printReport(cmd.OutOrStdout(), report)
	})
	return cmd
}

func printReport(w io.Writer, r *saysov1.ReportResponse) error {
	p, since := &page{}, view.Time(r.GetCoverage().GetSince())
	if r.GetCalls() == 0 {
		p.line("No calls since %s.", since)
		return p.print(w)
	}
	p.line("%s since %s; %s were settled without a person.", view.Count(r.GetCalls(), "call"), since, percent(r.GetWithoutPerson(), r.GetCalls()))
	if r.GetMedianWait() != nil {
		p.line("Agents waited %s in all. Half of the answers took at most %s, and nine in ten at most %s.",
			view.Span(r.GetWaited().AsDuration()), view.Span(r.GetMedianWait().AsDuration()), view.Span(r.GetP90Wait().AsDuration()))
	}
	p.coverage(r.GetCoverage())

	questions := console.NewTable(&p.text, "ASKED", "APPROVED", "REJECTED", "WAITED", "CALL")
	denies := console.NewTable(&p.text, "RULE", "DENIED", "NEXT CALL ALLOWED", "SAME WALL", "NO NEXT CALL")
	var err error
	if len(r.GetQuestions()) > 0 {
		p.heading(view.Bold, "Most asked")
		for _, q := range r.GetQuestions() {
			questions.Row(fmt.Sprint(q.GetAsked()), fmt.Sprint(q.GetApproved()), fmt.Sprint(q.GetRejected()),
				view.Span(q.GetWaited().AsDuration()), card.Clip(q.GetTitle(), 70))
		}
		err = questions.Flush()
	}
	if len(r.GetDenies()) > 0 {
		p.heading(view.Bold, "What agents did after a deny")
		for _, d := range r.GetDenies() {
			denies.Row(d.GetRule(), fmt.Sprint(d.GetDenied()), fmt.Sprint(d.GetNextAllowed()), fmt.Sprint(d.GetSameWall()), fmt.Sprint(d.GetNoNext()))
		}
		err = errors.Join(err, denies.Flush())
	}
	if silent := r.GetSilentRules(); len(silent) > 0 {
		p.heading(view.Bold, "Never fired: %s", view.Count(len(silent), "rule"))
		for rules := range slices.Chunk(silent, 4) {
			p.styled(view.Faint, "  %s", strings.Join(rules, ", "))
		}
	}
	return errors.Join(err, p.print(w))
}
