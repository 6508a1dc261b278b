package decisionscmd

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/view"
)

// maxCell is the most characters that a cell of Excel holds, less room for a leading apostrophe.
const maxCell = 32766

func exportCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the record as JSON Lines or CSV, oldest first",
		Long: `Write every decision that matches to standard output, oldest first.

JSON Lines holds each record whole. CSV holds the main fields and is safe to open in a
spreadsheet: a cell that could be taken for a formula starts with an apostrophe.`,
		Example: `  sayso decisions export > decisions.jsonl
  sayso decisions export --format csv --since 30d --by person > approvals.csv`,
		Args: cobra.NoArgs,
	}
	request := &saysov1.DecisionServiceListRequest{Filter: AddFilter(cmd), OldestFirst: true}
	format := cmd.Flags().String("format", "jsonl", "jsonl or csv")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		out := bufio.NewWriter(cmd.OutOrStdout())
		write := func(d *saysov1.Decision) error { return console.WriteJSON(out, d) }
		switch strings.ToLower(*format) {
		case "jsonl":
		case "csv":
			write = func(d *saysov1.Decision) error { return writeRow(out, cells(d)) }
			if err := writeRow(out, columns); err != nil {
				return err
			}
		default:
			return console.Usagef("--format takes jsonl or csv, not %q", *format)
		}
		if err := each(cmd.Context(), saysov1.NewDecisionServiceClient(gate.Conn()), request, 0, write); err != nil {
			return err
		}
		return out.Flush()
	})
	return cmd
}

var columns = []string{
	"id", "time", "phase", "verdict", "rules_verdict", "decided_by", "enforced", "agent", "user", "harness", "session",
	"workspace", "tool", "call", "arguments", "new_arguments", "rules", "answered_by", "waited_seconds", "message",
}

func cells(d *saysov1.Decision) []string {
	var rules, people []string
	for _, r := range d.GetReasons() {
		rules = append(rules, r.GetRule())
	}
	for _, a := range d.GetAnswers() {
		people = append(people, view.Person(a.GetBy()))
	}
	call := d.GetCall()
	return []string{
		d.GetId(), d.GetTime().AsTime().Format(time.RFC3339Nano), view.Word(d.GetPhase()), view.Word(d.GetVerdict()),
		view.Word(d.GetRulesVerdict()), view.Word(d.GetDecidedBy()), strconv.FormatBool(d.GetEnforced()),
		d.GetCaller().GetName(), d.GetCaller().GetUser(), call.GetHarness(), call.GetSessionId(),
		call.GetWorkspace(), call.GetTool(), d.GetTitle(), call.GetArguments(), d.GetArguments(),
		strings.Join(rules, " "), strings.Join(people, " "), strconv.FormatFloat(d.GetWaited().AsDuration().Seconds(), 'f', -1, 64), d.GetMessage(),
	}
}

// writeRow quotes every cell, which encoding/csv cannot be made to do. A spreadsheet that parts
// cells at semicolons would otherwise find a formula in `a;=1+1`.
func writeRow(w io.Writer, row []string) error {
	quoted := make([]string, len(row))
	for i, cell := range row {
		cell = card.Clip(card.Line(cell), maxCell)
		if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(cell, " ")); strings.ContainsRune("=+-@＝＋－＠", first) {
			cell = "'" + cell
		}
		quoted[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	_, err := io.WriteString(w, strings.Join(quoted, ",")+"\r\n")
	return err
}
