package decisionscmd

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

func verifyCommand(server *console.Connection) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check that the record has not been altered",
		Long: `Check the record against its chain of seals, and exit 1 if it does not match.

Whoever can write to the store can also seal it anew. To catch that, keep the head that this
prints somewhere else, and pass it as --anchor next time.`,
		Example: "  sayso decisions verify\n  sayso decisions verify --anchor EARLIER_HEAD",
		Args:    cobra.NoArgs,
	}
	request := &saysov1.VerifyRequest{}
	cmd.Flags().StringVar(&request.Anchor, "anchor", "", "the `head` of an earlier check, which the chain must still pass through")
	asJSON := cmd.Flags().Bool("json", false, "print a JSON object")
	cmd.RunE = server.Run(func(cmd *cobra.Command, _ []string, gate *sayso.Client) error {
		outcome, err := saysov1.NewDecisionServiceClient(gate.Conn()).Verify(cmd.Context(), request)
		if err != nil {
			return err
		}
		if *asJSON {
			err = console.WriteJSON(cmd.OutOrStdout(), outcome)
		} else {
			_, err = io.WriteString(cmd.OutOrStdout(), describe(outcome))
		}
		if err == nil && len(outcome.GetProblems()) > 0 {
			return errors.New("the record does not match its seals")
		}
		return err
	})
	return cmd
}

func describe(outcome *saysov1.VerifyResponse) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Records checked against a seal: %d. Too new to have one: %d.\n", outcome.GetSealed(), outcome.GetUnsealed())
	for _, problem := range outcome.GetProblems() {
		fmt.Fprintln(&out, "Problem:", card.Line(problem))
	}
	if len(outcome.GetProblems()) == 0 && outcome.GetHead() != "" {
		fmt.Fprintln(&out, "No problem found. Head:", card.Line(outcome.GetHead()))
	}
	return out.String()
}
