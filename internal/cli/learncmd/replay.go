package learncmd

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/decisionscmd"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/learn/replay"
	"github.com/sayso-gate/sayso/internal/view"
)

// exitFound is the exit code when --fail-on finds something, so that CI can tell that from a failure to replay.
const exitFound = 3

var failures = map[string]func(*saysov1.Replay) int64{
	"looser":   (*saysov1.Replay).GetLooser,
	"stricter": (*saysov1.Replay).GetStricter,
	"changed":  (*saysov1.Replay).GetChanged,
	"inexact":  (*saysov1.Replay).GetInexact,
	"rejected": (*saysov1.Replay).GetRejectedNowAllowed,
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Judge recorded decisions again under a draft",
		Long: `Judge recorded decisions again under the policy of --policy, with the session facts as they
were, and show what would have gone otherwise. Nothing is recorded and nobody is asked.`,
		Example: `  sayso policy replay --policy draft --since 30d
  sayso policy replay --policy draft --from decisions.jsonl --fail-on looser`,
		Args: cobra.NoArgs,
	}
	record, filter := addRecord(cmd), decisionscmd.AddFilter(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print the outcome as one JSON object")
	failOn := cmd.Flags().StringSlice("fail-on", nil, "exit 3 if any decision is of this `KIND`: looser, stricter, changed, inexact or rejected (and now allowed)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, kind := range *failOn {
			if failures[strings.ToLower(kind)] == nil {
				return console.Usagef("--fail-on takes looser, stricter, changed, inexact or rejected, not %q", kind)
			}
		}
		draft, err := loadPolicy(cmd)
		if err != nil {
			return err
		}
		if os.Getenv("GOGC") == "" {
			// Little stays alive, so at the default the collector would run all the time.
			defer debug.SetGCPercent(debug.SetGCPercent(400))
		}
		var outcome *replay.Outcome
		err = record.read(cmd, filter, func(source history.Source) (err error) {
			outcome, err = replay.Run(cmd.Context(), source, draft, runtime.GOMAXPROCS(0))
			return err
		})
		if err != nil {
			return err
		}
		if *asJSON {
			err = console.WriteJSON(cmd.OutOrStdout(), outcome.Replay)
		} else {
			err = replayPage(outcome).print(cmd.OutOrStdout())
		}
		return errors.Join(err, check(outcome.Replay, *failOn))
	}
	return cmd
}

func total(r *saysov1.Replay) int64 {
	return r.GetUnchanged() + r.GetLooser() + r.GetStricter() + r.GetChanged() + r.GetInexact()
}

func check(r *saysov1.Replay, failOn []string) error {
	if len(failOn) > 0 && total(r) == 0 {
		return errors.New("no decision matched, so --fail-on has checked nothing")
	}
	for _, kind := range failOn {
		if n := failures[strings.ToLower(kind)](r); n > 0 {
			return &console.ExitError{Code: exitFound, Err: fmt.Errorf("--fail-on %s: %s", kind, view.Count(n, "decision"))}
		}
	}
	return nil
}

func replayPage(o *replay.Outcome) *page {
	p := &page{}
	p.line("Replayed %s: %d looser, %d stricter, %d rewritten otherwise, %d unchanged.",
		view.Count(total(o.Replay), "decision"), o.GetLooser(), o.GetStricter(), o.GetChanged(), o.GetUnchanged())
	if n := o.GetInexact(); n > 0 {
		p.styled(view.Yellow, "Not judged, because the record is masked or cut: %d.", n)
	}
	p.line("Questions to people: %d saved, %d added.", o.GetQuestionsSaved(), o.GetQuestionsAdded())
	if n := o.GetRejectedNowAllowed(); n > 0 {
		p.styled(view.Red, "It would allow %s that a person rejected.", view.Count(n, "call"))
	}
	headings := map[replay.Way]string{replay.Looser: "Looser", replay.Stricter: "Stricter", replay.Changed: "Rewritten otherwise"}
	for i, change := range o.GetChanges() {
		if i == 0 || o.Ways[i] != o.Ways[i-1] {
			p.heading(view.Bold, "%s", headings[o.Ways[i]])
		}
		rule, move, rejected := change.GetRule(), view.Word(change.GetBefore())+" -> "+view.Word(change.GetAfter()), ""
		if rule == "" {
			rule = "(no rule)"
		}
		if change.GetBefore() == change.GetAfter() && o.Ways[i] != replay.Changed {
			move = "other approvers or quorum"
		}
		if change.GetRejected() > 0 {
			rejected = fmt.Sprintf(", %d rejected by a person", change.GetRejected())
		}
		p.line("  %s: %s, %s%s", rule, move, view.Count(change.GetCount(), "decision"), rejected)
		p.examples(change.GetExamples())
	}
	return p
}
