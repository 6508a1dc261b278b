// Package shell stands in for `sh -c`: it checks a command, runs it, and checks what it printed.
// It is the reference adapter: the whole of an interceptor, in one function.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sayso-gate/sayso/clients/internal/facts"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// NotRun is the exit status of a command that was denied. A shell gives it for a command that may not be executed.
const NotRun = 126

// A Command is one command line to run.
type Command struct {
	Shell string        // the program that runs it
	Flags string        // such as "-c" or "-lc"
	Line  string        // the command
	Args  []string      // $0, $1 and so on
	Wait  time.Duration // how long to wait for a person; zero means until the approval expires

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Split parts the hook's own arguments from the shell's, which start at -c.
func Split(args []string) (own []string, c Command, err error) {
	at := slices.IndexFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.Contains(arg, "c") && strings.Trim(arg[1:], "celux") == ""
	})
	if at < 0 || at == len(args)-1 {
		if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
			return args, c, nil
		}
		return nil, c, errors.New("sayso-hook sh needs -c COMMAND: it cannot check a script or an interactive shell")
	}
	rest := args[at+1:]
	if rest[0] == "--" && len(rest) > 1 {
		rest = rest[1:]
	}
	return args[:at], Command{Flags: args[at], Line: rest[0], Args: rest[1:]}, nil
}

// Run returns the command's exit status, or [NotRun]. What the gate has to say goes to standard error.
func (c Command) Run(ctx context.Context, client *sayso.Client) int {
	if len(c.Args) > 0 {
		c = c.whole()
	}
	call := sayso.Call{
		Harness: "sh", SessionID: os.Getenv("SAYSO_SESSION"), ID: sayso.NewRequestID(),
		Tool: "Bash", Arguments: rawjson.Object{"command": rawjson.Quote(c.Line)}.Encode(),
	}
	facts.Add(&call, os.Getenv("SAYSO_WORKSPACE"))
	opts := sayso.Options{Seam: sayso.Seam{RewriteCall: true, ReplaceResult: true, ShowReason: true, AddContext: true}, Wait: c.Wait}

	before := client.CheckCall(ctx, call, opts)
	if before.Verdict == sayso.Rewrite {
		call.Arguments = before.Arguments
		if c.Line = commandOf(before.Arguments); c.Line == "" {
			before = sayso.NotRun(errors.New("the rewritten call has no command. Correct the rule or the edit that made it"))
		}
	}
	if !before.Allowed() {
		client.Abandon(ctx, sayso.Withdrawal{Call: &call})
		c.say(before.Message)
		return NotRun
	}

	result, status, err := c.execute(ctx)
	var after sayso.Decision
	if err != nil {
		after = sayso.Withheld(err)
	} else {
		if ctx.Err() != nil {
			// The signal was for the command. What it printed until then is still worth checking.
			ctx, opts.Wait = context.WithoutCancel(ctx), sayso.NoWait
		}
		after = client.CheckResult(ctx, call, result, opts)
		client.Abandon(ctx, sayso.Withdrawal{Call: &call, Result: &result})
	}
	if after.Verdict == sayso.Rewrite {
		result = *after.Result
	}
	if after.Allowed() {
		_, errOut := c.Stdout.Write(result.Parts[0].Text)
		_, errErr := c.Stderr.Write(result.Parts[1].Text)
		if errOut != nil || errErr != nil {
			status = cmp.Or(status, 1)
		}
	}
	c.say(before.Message)
	c.say(after.Message)
	return status
}

// whole returns the same command with its arguments inside its line, where rules and people see them.
func (c Command) whole() Command {
	words := slices.Concat([]string{c.Shell, c.Flags, "--", c.Line}, c.Args)
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	c.Flags, c.Line, c.Args = "-c", strings.Join(words, " "), nil
	return c
}

func (c Command) say(message string) {
	if message != "" {
		fmt.Fprintln(c.Stderr, message)
	}
}

func commandOf(arguments []byte) string {
	value, err := rawjson.Parse(arguments)
	if err != nil {
		return ""
	}
	return value.Object()["command"].String()
}
