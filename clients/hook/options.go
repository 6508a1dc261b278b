package hook

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/hook/internal/shell"
)

const usage = `sayso-hook asks sayso about one tool call. Harnesses start it; "sayso setup" installs it.

Usage:
  sayso-hook HARNESS [flags] < PAYLOAD    HARNESS is claude-code, codex, gemini, pi or opencode
  sayso-hook sh [flags] -c COMMAND        check a shell command, run it, and check its output
  sayso-hook --version

Flags:
  --login NAME     use this stored login, whatever SAYSO_ADDR and SAYSO_TOKEN say
  --timeout D      how long the harness waits for the hook; the hook answers shortly before
  --prompt         in an interactive run, put questions in the harness's own prompt
  --keep-prompts   leave the harness's own prompts in place for calls that sayso allows
  --shell PROGRAM  for sh: the shell that runs the command (default /bin/sh)

Without --login it uses SAYSO_ADDR and SAYSO_TOKEN, or else the login that is named after the harness.

Example:
  sayso-hook sh -c 'git status'
`

type options struct {
	adapter.Settings
	harness string
	login   string
	timeout time.Duration
	command shell.Command
}

func parseOptions(args []string) (options, error) {
	if len(args) == 0 {
		return options{}, errors.New("sayso-hook needs the name of a harness")
	}
	opts := options{harness: args[0], Settings: adapter.Settings{Getenv: os.Getenv}}
	if opts.harness == "--help" || opts.harness == "-h" || opts.harness == "help" {
		return opts, flag.ErrHelp
	}
	flags := flag.NewFlagSet("sayso-hook", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&opts.login, "login", "", "")
	flags.DurationVar(&opts.timeout, "timeout", 0, "")
	flags.BoolVar(&opts.Prompt, "prompt", false, "")
	flags.BoolVar(&opts.KeepPrompts, "keep-prompts", false, "")

	args = args[1:]
	if opts.harness == "sh" {
		var err error
		if args, opts.command, err = shell.Split(args); err != nil {
			return opts, err
		}
		flags.StringVar(&opts.command.Shell, "shell", "/bin/sh", "")
	}
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	if flags.NArg() > 0 {
		return opts, fmt.Errorf("sayso-hook does not expect the argument %q", flags.Arg(0))
	}
	if opts.timeout < 0 {
		return opts, errors.New("--timeout is negative")
	}
	return opts, nil
}
