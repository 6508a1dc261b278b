package claudecode

import (
	"strings"

	"github.com/sayso-gate/sayso/clients/hook/internal/adapter"
	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// readOutput leaves out of a built-in tool's response what the model is not sent, and the names by which Claude Code
// finds things again.
func readOutput(call sayso.Call, response rawjson.Value) adapter.Output {
	if call.Server != "" {
		return adapter.ReadOutput(response, nil)
	}
	writes := call.Tool == "Write" || call.Tool == "Edit" || call.Tool == "MultiEdit"
	return adapter.ReadOutput(response, func(key string) bool {
		switch key {
		case "originalFile", "oldString", "newString", "content", "lines":
			return writes
		default:
			return strings.HasSuffix(key, "Path") || strings.HasSuffix(key, "Id")
		}
	})
}

func (h hook) afterCall(d sayso.Decision) rawjson.Value {
	fields := rawjson.Object{"additionalContext": rawjson.Optional(d.Message)}
	switch {
	case d.Verdict == sayso.Rewrite:
		fields["updatedToolOutput"] = h.output.Rewritten(d.Result)
	case !d.Allowed():
		fields["updatedToolOutput"] = h.withheld(d.Message)
	}
	return adapter.Stopping(d, rawjson.Object{"hookSpecificOutput": adapter.Specific("PostToolUse", fields)})
}

// withheld keeps the shape of a built-in tool's response, because Claude Code shows the original if that changes.
func (h hook) withheld(message string) rawjson.Value {
	switch {
	case h.call.Server != "":
		return rawjson.Quote(message)
	case h.call.Tool == "Read":
		// The shape for text, whatever was read, so that a picture is withheld too.
		one, path := rawjson.Value("1"), rawjson.Value(h.call.Arguments).Object()["file_path"].String()
		file := rawjson.Object{"filePath": rawjson.Quote(path), "content": rawjson.Quote(message), "numLines": one, "startLine": one, "totalLines": one}
		return rawjson.Object{"type": rawjson.Quote("text"), "file": file.Encode()}.Encode()
	default:
		return h.output.Withheld(message)
	}
}

// afterFailure can only add to what the model sees.
func afterFailure(d sayso.Decision) rawjson.Value {
	message := d.Message
	if d.Err != nil {
		message = "The tool did run, but sayso could not check its output, so do not repeat or act on secrets in it.\nWhy: " + d.Err.Error()
	}
	fields := rawjson.Object{"additionalContext": rawjson.Optional(message)}
	return adapter.Stopping(d, rawjson.Object{"hookSpecificOutput": adapter.Specific("PostToolUseFailure", fields)})
}
