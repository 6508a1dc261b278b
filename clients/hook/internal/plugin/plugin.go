// Package plugin is the hook's side of the extensions that sayso ships for harnesses with no command hooks.
// ask.ts is the other side, and defines the payload and the answer.
package plugin

import (
	_ "embed" // for ask.ts
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

//go:embed ask.ts
var askSource string

// commandLine starts the line of ask.ts that says how to start the hook.
const commandLine = "const command: readonly [string, ...string[]] = "

// Bundle returns an extension as one file that needs nothing installed and starts the hook with command.
func Bundle(source string, command []string) []byte {
	argv, _ := json.Marshal(command) // Strings always encode.
	bundle := []byte("// Written by `sayso setup`, which replaces it. `sayso setup --remove` takes it out.\n\n")
	for line := range strings.Lines(askSource) {
		if strings.HasPrefix(line, commandLine) {
			line = commandLine + string(argv) + ";\n"
		}
		bundle = append(bundle, strings.TrimPrefix(line, "export ")...) // opencode runs every export as a plugin.
	}
	bundle = append(bundle, '\n')
	for line := range strings.Lines(source) {
		if !strings.Contains(line, `from "../plugin/ask.ts"`) {
			bundle = append(bundle, line...)
		}
	}
	return bundle
}

// Command returns the command that a bundle was made with, or nil if the file is no bundle.
func Command(bundle []byte) (command []string) {
	_, rest, _ := strings.Cut(string(bundle), "\n"+commandLine)
	if json.NewDecoder(strings.NewReader(rest)).Decode(&command) != nil || len(command) == 0 {
		return nil
	}
	return command
}

// Read translates an extension's payload.
func Read(payload rawjson.Object, s adapter.Settings) (adapter.Event, error) {
	call, err := adapter.ReadCall(payload)
	call.Server = payload["server"].String()
	prompt := s.Prompt && payload["interactive"].IsTrue()
	output := adapter.ReadOutput(payload["output"], nil)
	event := adapter.Event{
		Call: call, Project: payload["project"].String(),
		Seam:  sayso.Seam{RewriteCall: true, ShowReason: true, AddContext: true},
		Reply: func(d sayso.Decision) rawjson.Value { return answer(d, output) },
	}

	switch name := payload["event"].String(); name {
	case "call":
		event.Kind, event.Seam.Prompt, event.Seam.SharePrompt = adapter.Call, prompt, prompt
	case "prompting":
		event.Kind = adapter.Prompting
	case "declined":
		event.Kind = adapter.Declined
	case "result":
		event.Kind, event.Result = adapter.Result, output.Result(payload["is_error"].IsTrue())
		event.Seam = sayso.Seam{ReplaceResult: true, ShowReason: true, AddContext: true, Prompt: prompt}
	default:
		return adapter.Event{}, fmt.Errorf("its event is %.40q, which this hook does not know", name)
	}
	return event, err
}

func answer(d sayso.Decision, output adapter.Output) rawjson.Value {
	fields := rawjson.Object{"verdict": rawjson.Quote(d.Verdict.String()), "message": rawjson.Quote(d.Message), "input": d.Arguments}
	switch {
	case d.Verdict == sayso.Ask:
		fields["question"] = rawjson.Quote(adapter.Question(d))
	case d.Verdict == sayso.Rewrite && d.Result != nil:
		fields["output"] = output.Rewritten(d.Result)
	case d.Detail.GetStop():
		fields["stop"] = rawjson.Value("true")
	}
	return fields.Encode()
}
