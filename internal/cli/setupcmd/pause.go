package setupcmd

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/durationpb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
)

// Pause returns `sayso pause`.
func Pause() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause DURATION",
		Short: "Let your own agents through for a while",
		Long: `Let your own agents through, for 8 hours at most, and with them the calls that wait now.
Calls are still judged and recorded, and each harness goes back to its own prompts.

An admin's pause lifts every rule. An approver's lifts only the questions that they could answer
alone, so a team's denies still hold. An agent cannot pause, and the pause is recorded.`,
		Example: "  sayso pause 15m\n  sayso pause --end",
		Args:    cobra.MaximumNArgs(1),
	}
	connection := console.NewConnection(cmd)
	end := cmd.Flags().Bool("end", false, "end the pause now")
	asJSON := cmd.Flags().Bool("json", false, "print when the pause ends, as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *end == (len(args) == 1) {
			return console.Usagef("give a duration, such as 15m, or --end")
		}
		var length time.Duration
		if !*end {
			if length, err = time.ParseDuration(args[0]); err != nil || length < 0 {
				return console.Usagef("%q is not a duration such as 15m or 2h", args[0])
			}
		}
		conn, err := connection.Dial()
		if err != nil {
			return err
		}
		defer conn.Close()
		me, err := saysov1.NewTokenServiceClient(conn).Whoami(cmd.Context(), &saysov1.WhoamiRequest{})
		if err != nil {
			return err
		}
		lifted := "Your agents are only observed"
		if me.GetToken().GetRole() != saysov1.Role_ROLE_ADMIN {
			lifted = "Denies and other people's approvals still hold, but your agents' calls do not wait for you"
		}
		pause, err := saysov1.NewApprovalServiceClient(conn).Pause(cmd.Context(), &saysov1.PauseRequest{Duration: durationpb.New(length)})
		switch out := cmd.OutOrStdout(); {
		case err != nil:
		case *asJSON:
			err = console.WriteJSON(out, pause)
		case length == 0:
			_, err = fmt.Fprintln(out, "The rules are enforced again.")
		default:
			_, err = fmt.Fprintf(out, "%s until %s. `sayso pause --end` ends that.\n", lifted, pause.GetUntil().AsTime().Local().Format(time.TimeOnly))
		}
		return err
	}
	return cmd
}
