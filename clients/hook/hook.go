// Package hook is sayso-hook: a harness's payload in, its answer out.
//
// A harness runs the tool when its hook crashes, prints something odd or takes too long. So every way out of [Main] is
// either an answer in the harness's own words or exit status 2 with the reason on standard error, which blocks.
//
// The hook starts once for each tool call, and starting is most of what it costs. It has no work to do at
// initialisation, and imports nothing that does but gRPC.
package hook

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/hook/internal/claudecode"
	"github.com/sayso-gate/sayso/clients/hook/internal/codex"
	"github.com/sayso-gate/sayso/clients/hook/internal/gemini"
	"github.com/sayso-gate/sayso/clients/hook/internal/opencode"
	"github.com/sayso-gate/sayso/clients/hook/internal/pi"
	"github.com/sayso-gate/sayso/clients/hook/internal/plugin"
	"github.com/sayso-gate/sayso/clients/hook/internal/shell"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/internal/version"
)

const (
	// maxPayload bounds what is read from a harness.
	maxPayload = 64 << 20
	// blocked is the exit status that every harness takes for a no.
	blocked = 2
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs the hook with the arguments after the program's name, and returns its exit status.
// It leaves its connection open, for the end of the process to close.
func Main(args []string, streams Streams) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = block(streams, fmt.Errorf("sayso-hook failed (%v). Please report this", cause))
		}
	}()
	opts, err := parseOptions(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(streams.Out, usage)
		return 0
	case err != nil:
		return block(streams, fmt.Errorf("%w. See `sayso-hook --help`", err))
	case opts.harness == "--version":
		fmt.Fprintln(streams.Out, "sayso-hook", version.String())
		return 0
	case opts.harness == "sh":
		return runShell(opts, streams)
	}

	harness, ok := adapterFor(opts.harness)
	if !ok {
		return block(streams, fmt.Errorf("sayso-hook knows no harness %q. See `sayso-hook --help`", opts.harness))
	}
	ctx, cancel := deadline(opts.timeout, harness.Timeout)
	defer cancel()
	client, dialErr := dial(opts) // It connects while the payload is read.

	event, err := readEvent(streams.In, harness, opts.Settings)
	switch {
	case err != nil && event.Reply == nil:
		return block(streams, err)
	case event.Kind == adapter.Other:
		return 0
	}
	event.Call.Harness = opts.harness
	decision, answered := failure(event.Kind, errors.Join(err, dialErr))
	if decision.Err == nil {
		decision, answered = exchange{client: client, event: event}.run(ctx)
	}
	if !answered {
		return 0
	}
	if reply := event.Reply(decision); reply != nil {
		if _, err := streams.Out.Write(append(reply, '\n')); err != nil {
			return block(streams, fmt.Errorf("sayso-hook could not write its answer: %w", err))
		}
	}
	return 0
}

// Extension returns the file that gates a harness which has no command hooks: "pi" or "opencode".
// The file starts the hook with command. For any other harness it is nil.
func Extension(harness string, command []string) []byte {
	switch harness {
	case "pi":
		return pi.Extension(command)
	case "opencode":
		return opencode.Extension(command)
	default:
		return nil
	}
}

// ExtensionCommand returns the command that a file from [Extension] starts, or nil for any other file.
func ExtensionCommand(file []byte) []string { return plugin.Command(file) }

func adapterFor(harness string) (adapter.Adapter, bool) {
	switch harness {
	case "claude-code":
		return claudecode.Adapter(), true
	case "codex":
		return codex.Adapter(), true
	case "gemini":
		return gemini.Adapter(), true
	case "pi":
		return pi.Adapter(), true
	case "opencode":
		return opencode.Adapter(), true
	default:
		return adapter.Adapter{}, false
	}
}

func runShell(opts options, streams Streams) int {
	client, err := dial(opts)
	if err != nil {
		fmt.Fprintln(streams.Err, sayso.NotRun(err).Message)
		return shell.NotRun
	}
	ctx, stop := untilSignal(context.Background())
	defer stop()
	opts.command.Stdin, opts.command.Stdout, opts.command.Stderr = streams.In, streams.Out, streams.Err
	opts.command.Wait = opts.timeout
	return opts.command.Run(ctx, client)
}

func readEvent(in io.Reader, harness adapter.Adapter, settings adapter.Settings) (event adapter.Event, err error) {
	data := bytes.NewBuffer(make([]byte, 0, 4096))
	if _, err := data.ReadFrom(io.LimitReader(in, maxPayload+1)); err != nil {
		return event, fmt.Errorf("the hook's payload could not be read: %w", err)
	}
	if data.Len() > maxPayload {
		// A harness whose write fails may not read the answer. The rest is finite, but that is not relied on.
		_, _ = io.CopyN(io.Discard, in, 16*maxPayload)
		return event, fmt.Errorf("the hook's payload is over the limit of %d MB. Send less at a time", maxPayload>>20)
	}
	payload, err := rawjson.Parse(data.Bytes())
	if err == nil && !payload.IsObject() {
		err = errors.New("it is not a JSON object")
	}
	if err == nil {
		event, err = harness.Read(payload.Object(), settings)
	}
	if err != nil {
		err = fmt.Errorf("the hook's payload is malformed: %w. Check that the hook names the harness that starts it, or run `sayso setup` again", err)
	}
	return event, err
}

// deadline ends a little before the harness gives up on the hook, because some harnesses then run the tool.
func deadline(given, standard time.Duration) (context.Context, context.CancelFunc) {
	if given == 0 {
		given = standard
	}
	if given == 0 {
		return context.WithCancel(context.Background())
	}
	return context.WithTimeout(context.Background(), given-min(given/5, 5*time.Second))
}

func block(streams Streams, err error) int {
	fmt.Fprintf(streams.Err, "sayso could not check this call or its result, so it is blocked.\nWhy: %v\n", err)
	return blocked
}
