package learncmd

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/cli/evalcmd"
	"github.com/sayso-gate/sayso/internal/learn/transcript"
	"github.com/sayso-gate/sayso/internal/view"
	"github.com/sayso-gate/sayso/policy"
)

func tryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "try PATH...",
		Short: "Show what sayso would have done in your own past sessions",
		Long: `Read transcripts of Claude Code, Codex or Pi, and show which calls sayso would have allowed,
asked about and denied. It needs no server, runs no call and sends nothing anywhere.`,
		Example: `  sayso policy try ~/.claude/projects
  sayso policy try --policy policy ~/.codex/sessions ~/.pi/agent/sessions`,
		Args: cobra.MinimumNArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print the outcome as one JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		trial := transcript.Trial{Gate: evalcmd.LocalGate(policyPath(cmd))}
		if trial.Policy, err = loadPolicy(cmd); err != nil {
			return err
		}
		trial.Home, _ = os.UserHomeDir() // Without one, ~ is unknown.
		summary, err := trial.Run(cmd.Context(), args...)
		switch {
		case err != nil:
			return err
		case summary.Transcripts == 0:
			return errors.New("found no transcript of Claude Code, Codex or Pi there: they are the .jsonl files under ~/.claude/projects, ~/.codex/sessions and ~/.pi/agent/sessions")
		case *asJSON:
			return console.WriteJSON(cmd.OutOrStdout(), summary)
		}
		return tryPage(summary).print(cmd.OutOrStdout())
	}
	return cmd
}

func tryPage(s transcript.Summary) *page {
	p := &page{}
	p.line("%s in %s.", view.Count(s.Calls, "call"), view.Count(s.Transcripts, "transcript"))
	share := func(style view.Style, word string, n int) {
		p.styled(style, "  %-9s %7d %7s", word, n, percent(n, s.Calls))
	}
	share(view.Green, "allowed", s.Allowed)
	share(view.Cyan, "rewritten", s.Rewritten)
	share(view.Yellow, "asked", s.Asked)
	share(view.Red, "denied", s.Denied)
	headings := map[policy.Verdict]string{policy.Deny: "Denied", policy.Ask: "Asked", policy.Rewrite: "Rewritten"}
	for i, rule := range s.Rules {
		if i == 0 || rule.Verdict != s.Rules[i-1].Verdict {
			p.heading(view.Bold, "%s", headings[rule.Verdict])
		}
		p.line("  %s: %s", rule.Rule, view.Count(rule.Calls, "call"))
		for _, example := range rule.Examples {
			p.styled(view.Faint, "      %s", short(example))
		}
	}
	if s.Damaged > 0 {
		p.heading(view.Plain, "Skipped %s.", view.Count(s.Damaged, "damaged line"))
	}
	if s.Others > 0 {
		p.heading(view.Plain, "Skipped %s of another kind than Claude Code, Codex and Pi write.", view.Count(s.Others, "file"))
	}
	if s.Scripts > 0 {
		p.heading(view.Plain, "Codex ran %s in code mode. Of the calls in those, only the ones that went ahead are listed and judged.", view.Count(s.Scripts, "script"))
	}
	return p
}
