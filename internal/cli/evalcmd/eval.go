// Package evalcmd is `sayso eval`, which judges calls offline: it records nothing and asks nobody.
package evalcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/policy"
)

// The exit codes for verdicts. Allow and rewrite give 0.
const (
	exitAsk  = 3
	exitDeny = 4
)

type options struct {
	policy, preset       string
	jsonl, json, explain bool
	cwd, branch          string
	caller               policy.Caller
}

// Command returns `sayso eval`.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "eval [flags] [COMMAND]",
		Short: "Ask the rules about a command, without running it",
		Long: `Judge a shell command offline. Nothing is run or recorded, and nobody is asked.
The exit code is 0 for allow or rewrite, 3 for ask and 4 for deny.

With --jsonl, each line of standard input is a call, and gets one line in reply:

  {"command": "git push", "cwd": "/home/dev/shop"}
  {"tool": "Read", "arguments": {"file_path": ".env"}, "cwd": "/home/dev/shop"}

Add "result" to judge a tool's result. Optional keys set workspace, home, caller,
git, session and now. A line that cannot be read gets {"error": "..."}. Verdicts
do not change the exit code.`,
		Example: `  sayso eval 'git push --force origin main'
  sayso eval --policy policy --explain 'terraform apply'
  sayso eval --group ci --branch topic 'git push'
  sayso eval --jsonl < calls.jsonl`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), console.StreamsOf(cmd), args)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd.Flags().NArg() > 0 { // as in: sayso eval rm -rf build
			return console.Usagef("%w; if that is part of the COMMAND, put the whole of it in quotes", err)
		}
		return console.Usagef("%w", err)
	})
	flags := cmd.Flags()
	flags.StringVar(&o.policy, "policy", "", "a policy `DIR` or OPA bundle, added to the shipped packs")
	flags.BoolVar(&o.jsonl, "jsonl", false, "judge the calls on standard input, one JSON object a line")
	flags.BoolVar(&o.json, "json", false, "print the verdict as JSON")
	flags.BoolVar(&o.explain, "explain", false, "show the actions, the rules that fired, and the except that would relax them")
	flags.StringVar(&o.preset, "preset", "", "judge under this `PRESET`: default, careful or unattended")
	flags.StringVar(&o.cwd, "cwd", "", "the call's working `DIR` and workspace (default: the current one)")
	flags.StringVar(&o.branch, "branch", "", "the current git `BRANCH` (default: unknown)")
	flags.StringVar(&o.caller.User, "user", "", "the caller's `USER`")
	flags.StringSliceVar(&o.caller.Groups, "group", nil, "a `GROUP` of the caller; may be repeated")
	return cmd
}

func (o *options) run(ctx context.Context, streams console.Streams, args []string) error {
	switch {
	case o.jsonl && len(args) > 0:
		return console.Usagef("--jsonl reads calls from standard input, and takes no COMMAND")
	case !o.jsonl && len(args) == 0:
		return console.Usagef("give a COMMAND in quotes, or --jsonl")
	case len(args) > 1: // the shell has taken the quotes off, and joining the words could change their meaning
		return console.Usagef("put the whole COMMAND in quotes: sayso eval '%s'", card.Line(strings.Join(args, " ")))
	}
	e, err := o.newEvaluator()
	if err != nil {
		return err
	}
	if o.jsonl {
		return e.lines(ctx, streams)
	}

	line, err := json.Marshal(map[string]string{"command": args[0], "cwd": e.cwd})
	if err != nil {
		return err
	}
	explanation, err := e.judge(ctx, line)
	if err != nil {
		return err
	}
	if err := e.print(streams.Out, &explanation); err != nil {
		return err
	}
	switch explanation.Verdict {
	case policy.Allow, policy.Rewrite:
		return nil
	case policy.Ask:
		return console.Exit(exitAsk)
	}
	return console.Exit(exitDeny)
}

// evaluator judges calls, and fills in what they leave out from the flags and this machine.
type evaluator struct {
	options
	rules *policy.Policy
	mode  policy.Preset
	home  string
	gate  policy.Gate
}

// LocalGate returns where a server on this machine, with its defaults and this policy folder, would live.
func LocalGate(policyDir string) policy.Gate {
	gate := policy.Gate{Ports: []int{7471, 7472}}
	for _, folder := range []func() (string, error){home.StateDir, home.ConfigDir} {
		if path, err := folder(); err == nil {
			gate.Paths = append(gate.Paths, path)
		}
	}
	if path, err := filepath.Abs(policyDir); policyDir != "" && err == nil {
		gate.Paths = append(gate.Paths, path)
	}
	return gate
}

func (o *options) newEvaluator() (e *evaluator, err error) {
	e = &evaluator{options: *o, gate: LocalGate(o.policy)}
	if o.preset != "" {
		if e.mode, err = policy.ParsePreset(o.preset); err != nil {
			return nil, console.Usagef("%v", err)
		}
	}
	if e.cwd, err = filepath.Abs(o.cwd); err != nil {
		return nil, fmt.Errorf("finding the working directory: %w", err)
	}
	e.home, _ = os.UserHomeDir() // without one, ~ is unknown

	files, err := policy.Open(o.policy)
	if err != nil {
		return nil, err
	}
	if e.rules, err = policy.Load(files); err != nil {
		return nil, fmt.Errorf("the policy does not load:\n%w", err)
	}
	return e, nil
}

func (e *evaluator) judge(ctx context.Context, line []byte) (policy.Explanation, error) {
	in, err := policy.ParseInput(line)
	if err != nil {
		return policy.Explanation{}, err
	}
	in.Call.Cwd, in.Call.Home = cmp.Or(in.Call.Cwd, in.Call.Workspace, e.cwd), cmp.Or(in.Call.Home, e.home)
	in.Call.Git.Branch, in.Caller.User = cmp.Or(in.Call.Git.Branch, e.branch), cmp.Or(in.Caller.User, e.caller.User)
	in.Preset, in.Now = cmp.Or(in.Preset, e.mode), cmp.Or(in.Now, time.Now())
	if in.Caller.Groups == nil {
		in.Caller.Groups = e.caller.Groups
	}
	if in.Gate.Paths == nil && in.Gate.Ports == nil {
		in.Gate = e.gate
	}
	if e.explain {
		return e.rules.Explain(ctx, in), nil
	}
	return policy.Explanation{Judgment: e.rules.Judge(ctx, in)}, nil
}

func (e *evaluator) print(w io.Writer, explanation *policy.Explanation) error {
	if e.json {
		return console.WriteJSON(w, replyTo(nil, explanation))
	}
	var text strings.Builder
	if e.explain {
		writeExplanation(&text, explanation)
	} else {
		writeVerdict(&text, &explanation.Judgment)
		text.WriteString(indent(explanation.Message, ""))
	}
	_, err := io.WriteString(w, card.Safe(text.String()))
	return err
}
