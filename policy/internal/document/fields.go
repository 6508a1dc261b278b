package document

import (
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// Root is input itself, and Action is input.action. The action comes first, so that its ids are the lowest.
var (
	Root   = newRoot()
	Action = Root.Child("action")
)

func newRoot() *Field {
	result := group("result", "What the tool returned. Absent before it has run.",
		text("text", "The result's parts, joined by line breaks.", func(d *Doc) string { return d.Result.Text() }),
		flag("is_error", "The tool failed.", func(d *Doc) bool { return d.Result.IsError() }),
		leaf("secrets", "One entry for each kind of secret found.", secretsSchema, func(d *Doc) *ast.Term {
			return Array(d.Result.SecretKinds(), func(kind string) *ast.Term {
				return ast.ObjectTerm(ast.Item(ast.InternedTerm("kind"), ast.StringTerm(kind)))
			})
		}),
	)
	result.result = true
	counts := leaf("counts", "refusals (of this same call), denied, asked, and for each label the calls that set it.", countsSchema, (*Doc).counts)
	counts.member = (*Doc).count

	root := group("input", "What a sayso rule sees.",
		group("action", "One thing that the call does. It has every field of its kind.", actionChildren()...),
		group("call", "The call, as the client describes it.",
			text("tool", "The tool's name in its harness.", func(d *Doc) string { return d.Call.Tool }),
			text("server", "The MCP server, if any.", func(d *Doc) string { return d.Call.Server }),
			text("harness", "The harness that made the call.", func(d *Doc) string { return d.Call.Harness }),
			arguments(),
			flag("partial", "The adapter saw only some of the arguments, or none.", func(d *Doc) bool {
				return d.Call.ArgumentsPartial || d.Call.ArgumentsUnknown
			}),
			text("cwd", "The working directory.", func(d *Doc) string { return d.Call.Cwd }),
			text("workspace", "The project's root folder.", func(d *Doc) string { return d.Call.Workspace }),
			text("home", "The user's home folder.", func(d *Doc) string { return d.Call.Home }),
			group("git", "The repository around cwd.",
				text("branch", "The current branch.", func(d *Doc) string { return d.Call.Git.Branch }),
				text("upstream", "The branch on the remote that it tracks.", func(d *Doc) string { return d.Upstream }),
				text("remote", "The remote's name.", func(d *Doc) string { return d.Call.Git.Remote }),
				text("remote_url", "The remote's address.", func(d *Doc) string { return d.RemoteURL }),
				text("default_branch", "The remote's default branch.", func(d *Doc) string { return d.Call.Git.DefaultBranch }),
			),
		),
		group("caller", "The owner of the token, as the server verified it.",
			text("name", "The token's name.", func(d *Doc) string { return d.Name }),
			text("user", "The person behind the agent.", func(d *Doc) string { return d.User }),
			list("groups", "The token's groups.", func(d *Doc) []string { return d.Groups }),
		),
		group("session", "What earlier calls of this run left behind.",
			text("id", "The session's id.", func(d *Doc) string { return d.Session }),
			list("labels", "Each label set so far, with and without its pack's name.", (*Doc).bothNames),
			counts,
		),
		leaf("now", "Nanoseconds since 1970.", numberSchema, func(d *Doc) *ast.Term {
			return ast.NewTerm(ast.Number(strconv.FormatInt(d.Now.UnixNano(), 10)))
		}),
		group("settings", "The settings for this caller.",
			text("preset", "default, careful or unattended.", func(d *Doc) string { return d.Preset }),
		),
		group("gate", "Where the gate itself lives.",
			list("paths", "Its files and folders.", func(d *Doc) []string { return d.Paths }),
			leaf("ports", "The ports that it listens on.", numbersSchema, func(d *Doc) *ast.Term { return Array(d.Ports, ast.InternedTerm[int]) }),
		),
		result,
	)
	root.number(nil, 0)
	return root
}

func actionChildren() []*Field {
	fields := []*Field{
		text("kind", "exec, read, write, delete, fetch or tool.", func(d *Doc) string { return string(d.action.Kind) }),
		text("source", "The simple command that causes the action, or the tool's name.", func(d *Doc) string { return d.action.Source }),
		group("position", "Where source starts in the shell line.",
			leaf("line", "From 1.", numberSchema, func(d *Doc) *ast.Term { return ast.InternedTerm(d.action.Position.Line) }),
			leaf("column", "From 1, in bytes.", numberSchema, func(d *Doc) *ast.Term { return ast.InternedTerm(d.action.Position.Column) }),
		),
		list("unknown", "The fields that cannot be known before the call runs.", func(d *Doc) []string { return d.action.Unknown }),
		flag("dynamic", "Something is unknown.", func(d *Doc) bool { return d.action.Dynamic() }),
		flag("remote", "It happens in a container or on another machine.", func(d *Doc) bool { return d.action.Remote }),
		group("via", "The command that has this effect.",
			text("program", "Its program.", func(d *Doc) string { return d.action.Via.Program }),
			text("subcommand", "Its first operand.", func(d *Doc) string { return d.action.Via.Subcommand }),
		),
	}
	on := func(only kinds, more ...*Field) {
		for _, f := range more {
			f.only = only
		}
		fields = append(fields, more...)
	}
	on(execs, execChildren()...)
	on(execs|tools, text("class", "What the table says that it does.", func(d *Doc) string {
		if d.kind == tools {
			return d.action.Tool.Class
		}
		return d.action.Exec.Class
	}))
	on(files|fetches, text("path", "The absolute, clean path of a file, or the path of a URL.", func(d *Doc) string {
		if d.kind == fetches {
			return d.action.Fetch.Path
		}
		return d.action.File.Path
	}))
	on(files|tools, text("name", "The last element of a file's path, or a tool's name without its server.", func(d *Doc) string {
		if d.kind == tools {
			return d.action.Tool.Name
		}
		return d.action.File.Name
	}))
	on(files,
		text("relative", "The path from the workspace; empty outside it.", func(d *Doc) string { return d.action.File.Relative }),
		flag("in_workspace", "The path is in the workspace.", func(d *Doc) bool { return d.action.File.InWorkspace }),
		text("zone", "workspace, temp, home, device or other.", func(d *Doc) string { return string(d.action.File.Zone) }),
		flag("recursive", "Everything below the path too.", func(d *Doc) bool { return d.action.File.Recursive }),
		flag("glob", "The path is a pattern.", func(d *Doc) bool { return d.action.File.Glob }),
		text("content", "For a write, the new text where known.", func(d *Doc) string { return d.action.File.Content }),
	)
	on(fetches,
		text("url", "The whole URL.", func(d *Doc) string { return d.action.Fetch.URL }),
		text("scheme", "Such as https.", func(d *Doc) string { return d.action.Fetch.Scheme }),
		text("host", "In lower case, without the port.", func(d *Doc) string { return d.action.Fetch.Host }),
		text("port", "The port, as a string.", func(d *Doc) string { return d.action.Fetch.Port }),
		text("method", "In upper case.", func(d *Doc) string { return d.action.Fetch.Method }),
		flag("loopback", "The host is this machine.", func(d *Doc) bool { return d.action.Fetch.Loopback }),
	)
	on(tools, text("server", "The MCP server, if any.", func(d *Doc) string { return d.action.Tool.Server }), arguments())
	return fields
}

func execChildren() []*Field {
	exec := func(d *Doc) *action.Command { return d.action.Exec }
	return []*Field{
		text("program", "The program's base name.", func(d *Doc) string { return exec(d).Program }),
		text("program_path", "The program as typed.", func(d *Doc) string { return exec(d).ProgramPath }),
		text("program_zone", "system for an installed program, else the zone of its path.", func(d *Doc) string { return string(exec(d).ProgramZone) }),
		text("command", "The table's name for the program and its subcommands.", func(d *Doc) string { return exec(d).Name }),
		flag("understood", "The table accounts for the whole command.", func(d *Doc) bool { return exec(d).Understood }),
		list("argv", "Every word. An unknown one is empty.", func(d *Doc) []string { return exec(d).Argv }),
		text("subcommand", "The first operand.", func(d *Doc) string { return exec(d).Subcommand }),
		list("operands", "The words that are neither flags nor their values.", func(d *Doc) []string { return exec(d).Operands }),
		list("args", "The operands after the subcommands.", func(d *Doc) []string { return exec(d).Args }),
		list("flags", "Every spelling of each flag.", func(d *Doc) []string { return exec(d).Flags }),
		leaf("values", "The values of flags, under every spelling.", valuesSchema, func(d *Doc) *ast.Term { return valuesTerm(exec(d).Values) }),
		list("wrappers", "Such as sudo, outermost first.", func(d *Doc) []string { return exec(d).Wrappers }),
		leaf("env", "The variables that the line sets for it.", envSchema, func(d *Doc) *ast.Term { return envTerm(exec(d).Env) }),
		list("piped_from", "The programs whose output it reads.", func(d *Doc) []string { return exec(d).PipedFrom }),
		text("stdin", "A here-document or piped text, where known.", func(d *Doc) string { return exec(d).Stdin }),
		text("cwd", "The folder in which it runs.", func(d *Doc) string { return exec(d).Cwd }),
		text("cwd_zone", "The zone of cwd.", func(d *Doc) string { return string(exec(d).CwdZone) }),
		text("script", "The file that an interpreter runs.", func(d *Doc) string { return exec(d).Script }),
		text("script_zone", "The zone of script.", func(d *Doc) string { return string(exec(d).ScriptZone) }),
		text("language", "The language of inline code.", func(d *Doc) string { return exec(d).Language }),
		text("code", "Inline code.", func(d *Doc) string { return exec(d).Code }),
		list("traits", "What the code may do that no action describes.", func(d *Doc) []string { return exec(d).Traits }),
		group("push", "What a git push changes.",
			text("remote", "The remote.", func(d *Doc) string { return exec(d).Push.Remote }),
			list("branches", "The branches that change on the remote.", func(d *Doc) []string { return exec(d).Push.Branches }),
			flag("force", "History may be overwritten unchecked.", func(d *Doc) bool { return exec(d).Push.Force }),
			flag("delete", "Branches may be deleted.", func(d *Doc) bool { return exec(d).Push.Delete }),
			flag("all", "Any branch may change.", func(d *Doc) bool { return exec(d).Push.All }),
		),
	}
}

func arguments() *Field {
	f := leaf("arguments", "The tool's arguments.", anySchema, func(d *Doc) *ast.Term { return jsonTerm(d.arguments()) })
	f.member = (*Doc).member
	return f
}

func group(name, about string, children ...*Field) *Field {
	return &Field{name: name, about: about, children: children}
}

func leaf(name, about, schema string, term func(*Doc) *ast.Term) *Field {
	return &Field{name: name, about: about, schema: schema, term: term}
}

func text(name, about string, get func(*Doc) string) *Field {
	f := leaf(name, about, textSchema, func(d *Doc) *ast.Term { return ast.StringTerm(get(d)) })
	f.Text = get
	return f
}

func list(name, about string, get func(*Doc) []string) *Field {
	f := leaf(name, about, listSchema, func(d *Doc) *ast.Term { return Array(get(d), ast.StringTerm) })
	f.List = get
	return f
}

func flag(name, about string, get func(*Doc) bool) *Field {
	return leaf(name, about, boolSchema, func(d *Doc) *ast.Term { return ast.InternedTerm(get(d)) })
}
