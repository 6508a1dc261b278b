# METADATA
# title: Build
# description: Building, testing and running the project. The careful preset asks about all of it.
package sayso.std.build

import data.sayso.std.lib

allow contains {"id": "tool"} if {
	input.action.class in {"build", "task", "run"}
	input.action.understood
}

allow contains {"id": "project_program"} if {
	input.action.program_zone in {"workspace", "temp"}
	input.action.command == ""
}

ask contains {
	"id": "careful",
	"reason": lib.says(input.action, "runs project code, and the careful preset has a person look first."),
} if {
	input.settings.preset == "careful"
	input.action.kind == "exec"
	_project_code
}

ask contains {
	"id": "outside_script",
	"reason": lib.says(input.action, "runs a script from outside the workspace."),
	"instead": "Use a script in the project, or show the user what this one does.",
} if {
	input.action.script_zone in {"home", "other", "device"}
	not endswith(input.action.script, "/bin/activate")
	not strings.any_suffix_match(input.action.script, _shell_setup)
}

ask contains {
	"id": "unknown_script",
	"reason": lib.says(input.action, "runs a script whose path cannot be known beforehand."),
	"instead": "Write the script's path out.",
} if {
	"script" in input.action.unknown
}

ask contains {
	"id": "outside_script",
	"reason": lib.says(input.action, "runs a program from outside the workspace."),
	"instead": "Use a program in the project, or show the user what this one does.",
} if {
	input.action.command in {"go run", "bun", "bun run", "dotnet"}
	path := input.action.args[0]
	startswith(path, "/")
	not regex.match(`^(/private)?/tmp/`, path)
	not lib.within(path, input.call.workspace)
}

ask contains {
	"id": "injected_recipe",
	"reason": lib.says(input.action, "hands make commands of its own, which are not in the project's Makefile."),
	"instead": "Run those commands directly, or add a target to the Makefile.",
} if {
	input.action.command == "make"
	some word in array.concat(input.action.args, lib.flag_values(input.action, "--file"))
	regex.match(`^(-|/dev/.*)$|^\.?SHELL\w*=|!=|=.*(;|&&|\$\(shell)`, word)
}

ask contains {
	"id": "debugger",
	"reason": lib.says(input.action, "gives a debugger commands that could run anything."),
	"instead": "Keep to running and looking, as in `gdb -batch -ex run -ex bt ./program`.",
} if {
	input.action.command in {"gdb", "lldb"}
	input.action.class == "run"
	not _only_inspects
}

_only_inspects if {
	"--batch" in input.action.flags
	not _late_flag
	every commands in input.action.values {
		every command in commands {
			regex.match(_inspection, command)
		}
	}
}

_late_flag if {
	not "--args" in input.action.flags
	strings.any_prefix_match(input.action.args, "-")
}

_inspection := concat("", [
	`^(r|run|start|c|continue|next|step|finish|up|down|q|quit|thread apply all bt( full)?|set pagination off`,
	`|(bt|backtrace|where|b|break|frame|list|info|disassemble|p|print|x)(/\w+)?( [\w .:*&>-]+)?)$`,
])

_project_code if input.action.class in {"build", "task", "run", "inline", "restore"}

_project_code if input.action.program_zone in {"workspace", "temp"}

_shell_setup := [
	"/.bashrc", "/.bash_profile", "/.zshrc", "/.profile",
	"/.cargo/env", "/nvm.sh", "/conda.sh", "/sdkman-init.sh",
]
