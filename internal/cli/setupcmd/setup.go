// Package setupcmd is the commands that put an agent behind the gate: `sayso setup`, `doctor`, `pause` and `run`.
package setupcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/setup"
)

// Setup returns `sayso setup`.
func Setup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup [HARNESS...]",
		Short: "Put your coding agents behind the gate",
		Long: `Install hooks that fail closed, and store an agent token for each harness: claude-code,
codex, gemini, pi or opencode. With no name, every harness that is found is set up.

Everything else in a settings file stays as it is, comments too. A file that cannot be parsed
stops the command before it changes anything. It is safe to repeat. It exits 1 if a harness
would not run its hook.

On your own machine it also signs you in and makes a folder for your rules. With --server it
enrols with a team's server instead, using your own login, or in CI an enroller's SAYSO_TOKEN.`,
		Example: `  sayso setup --service                       every harness, with a server that keeps running
  sayso setup claude-code --dry-run           show what would change
  sayso setup codex --scope project
  sayso setup --server sayso.example.com:7471
  sudo sayso setup claude-code --scope managed
  sayso setup --remove`,
	}
	s := &session{connection: console.NewConnection(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&s.scope, "scope", string(setup.User), "whose settings get the hook: user, project (this folder) or managed (machine-wide)")
	flags.StringVar(&s.team, "server", "", "gRPC `address` of a team's server to enrol with")
	flags.StringVar(&s.root, "root", "", "with --scope managed: a `folder` that stands in for /, to build an image")
	flags.BoolVar(&s.dryRun, "dry-run", false, "show the changes and make none")
	flags.BoolVar(&s.remove, "remove", false, "take the hooks out and end their tokens")
	flags.BoolVar(&s.service, "service", false, "run \"sayso serve\" as a user service (systemd or launchd)")
	flags.BoolVar(&s.hook.Prompt, "prompt", false, "ask in the harness's own prompt when you sit at it (default true for a server on this machine)")
	flags.BoolVar(&s.hook.KeepPrompts, "keep-prompts", false, "leave the harness's own prompts in place for calls that sayso allows")
	cmd.MarkFlagsMutuallyExclusive("server", "service")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := s.prepare(cmd, args); err != nil {
			return err
		}
		if s.remove {
			return s.uninstall(cmd.Context())
		}
		return s.install(cmd.Context())
	}
	return cmd
}

// A session is one use of `sayso setup`.
type session struct {
	connection              *console.Connection
	scope, team, root       string
	dryRun, remove, service bool
	hook                    setup.Hook

	out       io.Writer
	machine   setup.Machine
	harnesses []setup.Harness
	named     bool // the user named the harnesses
	login     home.Login
	local     bool // the server is the user's own, on this machine
}

func (s *session) prepare(cmd *cobra.Command, args []string) (err error) {
	s.out, s.named = cmd.OutOrStdout(), len(args) > 0
	scope := setup.Scope(s.scope)
	if !slices.Contains([]setup.Scope{setup.User, setup.Project, setup.Managed}, scope) {
		return console.Usagef("--scope is %q: choose user, project or managed", s.scope)
	}
	if s.root != "" && scope != setup.Managed || s.service && scope == setup.Managed {
		return console.Usagef("--root goes only with --scope managed, and --service never does")
	}
	if s.machine, err = setup.ThisMachine(); err != nil {
		return err
	}
	s.machine.Root = s.root
	if s.harnesses, err = parseHarnesses(args); err != nil {
		return err
	}
	if !s.named {
		if s.harnesses = s.machine.Found(); s.remove {
			s.harnesses = setup.Harnesses()
		}
		s.harnesses = slices.DeleteFunc(s.harnesses, func(h setup.Harness) bool { return !s.machine.Supports(h, scope) })
	}
	if len(s.harnesses) == 0 {
		return errors.New("no harness was found: install one, or name it, as in `sayso setup claude-code`")
	}
	if s.team != "" {
		if err := cmd.Flags().Set("addr", s.team); err != nil {
			return err
		}
	}
	if s.login, err = s.connection.Login(); err != nil {
		return err
	}
	s.local = s.team == "" && scope != setup.Managed && onThisMachine(s.login.Addr)
	if !cmd.Flags().Changed("prompt") {
		s.hook.Prompt = s.local
	}
	return nil
}

func parseHarnesses(names []string) ([]setup.Harness, error) {
	var harnesses []setup.Harness
	for _, name := range names {
		h, err := setup.ParseHarness(name)
		if err != nil {
			return nil, console.Usagef("%v", err)
		}
		if !slices.Contains(harnesses, h) {
			harnesses = append(harnesses, h)
		}
	}
	return harnesses, nil
}

func (s *session) install(ctx context.Context) error {
	scope := setup.Scope(s.scope)
	plans, err := s.planHooks(scope)
	if err != nil {
		return err
	}
	if s.local {
		policy, err := setup.PolicyFolder()
		if err != nil {
			return err
		}
		if err := s.apply("rules", policy); err != nil {
			return err
		}
	}
	// Tokens come first: a hook without one would deny every call.
	next := "Each user now runs `sayso setup --server ADDR` for a token. Until then their calls are denied."
	if scope != setup.Managed {
		if next, err = s.enrol(ctx); err != nil {
			return err
		}
	}
	for _, h := range s.harnesses {
		if err := s.apply(string(h), plans[h]); err != nil {
			return err
		}
	}
	if s.dryRun {
		s.say("", "Nothing was changed.")
		return nil
	}
	var faults []error
	for _, h := range s.harnesses {
		if len(plans[h]) == 0 {
			continue
		}
		if err := s.switchOn(ctx, h, scope); err != nil {
			faults = append(faults, fmt.Errorf("%s is NOT gated: %w. Correct that, then run this again", h, err))
		}
	}
	if len(faults) == 0 {
		s.say("", next)
	}
	return errors.Join(faults...)
}

// switchOn makes a harness run the hook that it has been given, or says why it will not.
func (s *session) switchOn(ctx context.Context, h setup.Harness, scope setup.Scope) error {
	if err := s.machine.SwitchedOff(ctx, h, scope); err != nil || h != setup.Codex || scope == setup.Managed {
		return err
	}
	if err := s.machine.TrustCodex(ctx, scope, true); err != nil {
		return fmt.Errorf("it skips a hook that it does not trust, and could not be told to (%w)", err)
	}
	s.say("codex", "trusts the hook")
	return nil
}

func (s *session) planHooks(scope setup.Scope) (map[setup.Harness][]setup.Change, error) {
	program, err := setup.FindHook()
	if err != nil {
		return nil, err
	}
	plans := map[setup.Harness][]setup.Change{}
	for _, h := range s.harnesses {
		installed, err := s.machine.Installed(h)
		if err != nil {
			return nil, fmt.Errorf("nothing was changed: %w", err)
		}
		if len(installed) > 0 && installed[0].Scope == setup.Managed && scope != setup.Managed {
			s.say(string(h), "is gated for the whole machine by "+installed[0].Path)
			continue
		}
		hook := s.hook
		hook.Program, hook.Login = program, string(h)
		if scope == setup.Project {
			// The file is shared with other machines, and with CI jobs that bring their token in SAYSO_TOKEN.
			hook.Login = ""
			if _, err := exec.LookPath("sayso-hook"); err == nil {
				hook.Program = "sayso-hook"
			}
		}
		if plans[h], err = s.machine.Install(h, scope, hook); err != nil {
			return nil, err
		}
	}
	return plans, nil
}

func (s *session) uninstall(ctx context.Context) error {
	scope := setup.Scope(s.scope)
	plans := map[setup.Harness][]setup.Change{}
	for _, h := range s.harnesses {
		plan, err := s.machine.Remove(h, scope)
		if err != nil {
			return err
		}
		plans[h] = slices.DeleteFunc(plan, func(c setup.Change) bool { return !c.Needed() })
	}
	if len(plans[setup.Codex]) > 0 && scope != setup.Managed && !s.dryRun {
		_ = s.machine.TrustCodex(ctx, scope, false) // Trust in a hook that is gone does no harm.
	}
	for _, h := range s.harnesses {
		if err := s.apply(string(h), plans[h]); err != nil {
			return err
		}
		if scope == setup.User && !s.dryRun {
			if err := s.unenrol(ctx, h); err != nil {
				return err
			}
		}
	}
	if s.service || !s.named && scope == setup.User {
		if err := s.removeService(ctx); err != nil {
			return err
		}
	}
	if s.dryRun {
		s.say("", "Nothing was changed.")
	} else {
		s.say("", fmt.Sprintf("No hook is left in the %s settings of %s. Rules and recorded decisions were kept.", scope, list(s.harnesses)))
	}
	return nil
}

// apply makes the changes or, in a dry run, shows them.
func (s *session) apply(subject string, changes []setup.Change) error {
	for _, change := range changes {
		if !s.dryRun {
			if err := change.Apply(); err != nil {
				return err
			}
		}
		s.report(subject, change)
	}
	return nil
}

func (s *session) report(subject string, change setup.Change) {
	done, planned := "changed", "would change"
	switch {
	case !change.Needed():
		s.say(subject, change.Path+" is up to date")
		return
	case change.Old == nil:
		done, planned = "created", "would create"
	case change.New == nil:
		done, planned = "removed", "would remove"
	}
	if !s.dryRun {
		s.say(subject, done+" "+change.Path)
		return
	}
	s.say(subject, planned+" "+change.Path)
	fmt.Fprint(s.out, card.Safe(difference(change)))
}

func (s *session) say(subject, text string) {
	if subject == "" {
		fmt.Fprintln(s.out, card.Line(text))
		return
	}
	fmt.Fprintf(s.out, "%-12s %s\n", subject, card.Line(text))
}
