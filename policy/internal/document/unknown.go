package document

import "github.com/sayso-gate/sayso/policy/internal/action"

// derived lists, for a name in an action's unknown, the fields that are worked out from it.
var derived = map[string][]*Field{
	"program": actionFields("program", "program_path", "program_zone", "command", "class", "argv"),
	"argv":    actionFields("argv", "subcommand", "operands", "args", "flags", "values"),
	"cwd":     actionFields("cwd", "cwd_zone"),
	"env":     actionFields("env"),
	"script":  actionFields("script", "script_zone"),
	"code":    actionFields("code", "traits"),
	"push":    actionFields("push"),
	"path":    actionFields("path", "name", "relative", "zone"),
	"url":     actionFields("url", "scheme", "port", "path"),
	"host":    actionFields("host"),
	"method":  actionFields("method"),
}

var (
	unknownField  = Action.Child("unknown")
	dynamicField  = Action.Child("dynamic")
	partialField  = Root.Child("call").Child("partial")
	callArguments = Root.Child("call").Child("arguments")
	toolArguments = Action.Child("arguments")
)

func actionFields(names ...string) []*Field {
	fields := make([]*Field, len(names))
	for i, name := range names {
		fields[i] = Action.Child(name)
	}
	return fields
}

// RestsOn returns the name of something unknown about d's action that a rule with these reads relies on,
// or "". A rule that itself asks what is unknown is trusted to have dealt with it.
func (r *Reads) RestsOn(d *Doc) string {
	if r.wary {
		return ""
	}
	if d.Call.ArgumentsPartial || d.Call.ArgumentsUnknown {
		// All that is known of an action but a tool's own name comes from the arguments.
		if r.within(callArguments) || r.within(toolArguments) || r.Action && d.action.Kind != action.Tool {
			return "arguments"
		}
	}
	for _, name := range d.action.Unknown {
		for _, f := range derived[name] {
			// A string that is not empty was worked out in spite of the unknown part. A list may lack elements.
			if r.within(f) && f.Defined(d) && (f.Text == nil || f.Text(d) == "") {
				return name
			}
		}
	}
	return ""
}
