package setupcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/cli/console"
	"github.com/sayso-gate/sayso/internal/home"
	"github.com/sayso-gate/sayso/internal/setup"
)

// Run returns `sayso run`.
func Run() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- AGENT [ARGUMENT...]",
		Short: "Gate one run of an agent, with no change to your settings",
		Long: `Start claude, codex, gemini, pi or opencode behind the gate, with a token that works for this
run alone. No token is in the agent's environment. An agent that cannot be gated is not started.

It exits as the agent does. With --strict it exits 1 if a call skipped a hook or never finished.`,
		Example: `  sayso run -- claude
  sayso run --strict -- codex exec 'fix the failing test'`,
		Args: cobra.MinimumNArgs(1),
	}
	connection := console.NewConnection(cmd)
	var (
		opts sayso.SessionOptions
		hook setup.Hook
	)
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&opts.Strict, "strict", false, "fail the run unless every call was checked before and after")
	flags.StringVar(&opts.ID, "session", "", "the session's `id` in the record (default a new one)")
	flags.DurationVar(&opts.TTL, "ttl", 24*time.Hour, "how long the run's token lasts at most")
	flags.BoolVar(&hook.Prompt, "prompt", false, "ask in the harness's own prompt when you sit at it")
	flags.BoolVar(&hook.KeepPrompts, "keep-prompts", false, "leave the harness's own prompts in place for calls that sayso allows")
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		if opts.TTL <= 0 {
			return console.Usagef("--ttl must be positive")
		}
		login, err := loginFor(argv[0], connection)
		if err != nil {
			return err
		}
		if hook.Program, err = setup.FindHook(); err != nil {
			return err
		}
		machine, err := setup.ThisMachine()
		if err != nil {
			return err
		}
		server, err := setup.Connect(cmd.Context(), login)
		if err != nil {
			return fmt.Errorf("%s was not started: %w", argv[0], err)
		}
		defer server.Close()
		run, err := machine.Prepare(cmd.Context(), server, argv, hook, opts)
		if err != nil {
			return err
		}
		status, runErr := supervise(run.Command, console.StreamsOf(cmd))
		violations, err := run.Finish(cmd.Context())
		if len(violations) > 0 {
			lines := []string{"the strict session failed:"}
			for _, v := range violations {
				lines = append(lines, "  "+card.Line(fmt.Sprintf("%s (call %s): %s", v.GetTitle(), cmp.Or(v.GetCallId(), "without an id"), v.GetText())))
			}
			err = errors.Join(errors.New(strings.Join(lines, "\n")), err)
		}
		if err = errors.Join(runErr, err); err == nil && status == 0 {
			return nil
		}
		return &console.ExitError{Code: cmp.Or(status, 1), Err: err}
	}
	return cmd
}

// loginFor prefers the harness's own stored token, so that a run counts as the same agent as every other.
func loginFor(program string, connection *console.Connection) (home.Login, error) {
	h, err := setup.HarnessOf(program)
	if err != nil {
		return home.Login{}, err
	}
	login, err := connection.Login()
	if err != nil || os.Getenv("SAYSO_TOKEN") != "" {
		return login, err
	}
	if own, err := home.LoadLogin(string(h)); err == nil && (own.Addr == login.Addr || login.Token == "" && login.Addr == sayso.DefaultAddr) {
		return own, nil
	}
	return login, nil
}

// supervise runs the agent to its end and returns its exit status. It outlives every signal, to close the session.
func supervise(agent *exec.Cmd, streams console.Streams) (int, error) {
	agent.Stdin, agent.Stdout, agent.Stderr = streams.In, streams.Out, streams.Err
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := agent.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error, 1)
	go func() { ended <- agent.Wait() }()
	for {
		select {
		case sig := <-signals:
			// A terminal has already sent its interrupt to the agent too.
			if sig != os.Interrupt || !console.IsTerminal(streams.In) {
				_ = agent.Process.Signal(sig) // It may have just ended.
			}
		case err := <-ended:
			var exit *exec.ExitError
			if !errors.As(err, &exit) {
				return 0, err
			}
			if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal()), nil
			}
			return exit.ExitCode(), nil
		}
	}
}
