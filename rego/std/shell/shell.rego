# METADATA
# title: Shell
# description: Harmless commands, inline code, and everything that hides what a line will run.
package sayso.std.shell

import data.sayso.std.lib

allow contains {"id": "harmless"} if {
	input.action.class in {"read_only", "effects", "wrapper"}
	input.action.understood
}

allow contains {"id": "local"} if {
	input.action.class == "local"
	input.action.program != "git"
	input.action.understood
}

allow contains {"id": "inline_code"} if {
	input.action.class == "inline"
	input.action.understood
}

allow contains {"id": "version"} if {
	input.action.class == ""
	input.action.program_zone == "system"
	array.slice(input.action.argv, 1, 3) in {["--version"], ["--help"]}
	not input.action.dynamic
}

deny contains {
	"id": "download_to_shell",
	"reason": lib.says(input.action, "runs code straight from the network, before anyone has read it."),
	"instead": "Save the script to a file, read it, and then ask to run that file.",
} if {
	"code" in input.action.unknown
	_downloaded
}

deny contains {
	"id": "download_to_shell",
	"reason": lib.says(input.action, "runs code straight from the network, before anyone has read it."),
	"instead": "Save the script to a file, read it, and then ask to run that file.",
} if {
	"program" in input.action.unknown
	_downloaded
}

ask contains {
	"id": "unknown_program",
	"reason": lib.says(input.action, "does not show which program it runs, or is not valid shell."),
	"instead": "Write the command out, with the program's name as plain text.",
} if {
	"program" in input.action.unknown
}

ask contains {
	"id": "unseen_code",
	"reason": lib.says(input.action, "runs code that cannot be read beforehand."),
	"instead": "Put the code on the line as plain text, or in a file in the project.",
} if {
	"code" in input.action.unknown
	not input.action.class in {"sql", "database", "read_only"}
}

ask contains {
	"id": "inline_effects",
	"reason": lib.says(input.action, sprintf("has inline code that may %s.", [concat(" and ", effects)])),
	"instead": "Use plain commands or the file tools for that part, so that its targets can be seen.",
} if {
	input.action.language in {"python", "javascript", "ruby", "perl", "php", "awk", "sed", "other"}
	effects := [object.get(_effects, trait, trait) | some trait in input.action.traits]
	effects != []
	not _only_unseen
}

# The scan does not see into imported modules, and any of them may run a string.
ask contains {
	"id": "inline_effects",
	"reason": lib.says(input.action, "has inline code that spells out a destructive shell command."),
	"instead": "If that is only text, write it with the file tools.",
} if {
	input.action.language in {"python", "javascript", "ruby", "perl", "php"}
	input.action.traits == []
	_may_destroy(input.action.code)
	regex.match(_destructive, input.action.code)
}

# Many build tools have some way to run a command, and the table cannot list them all.
ask contains {
	"id": "handed_command",
	"reason": lib.says(input.action, "hands a destructive command to a tool that may run it."),
	"instead": "Run that command by itself, so that its targets can be seen.",
} if {
	input.action.class in {"build", "task", "run"}
	input.action.kind == "exec"
	words := concat(" ", input.action.argv)
	_may_destroy(words)
	regex.match(_destructive, regex.replace(words, `[ =](rm|git|dd|find|mkfs)\b`, "'$1"))
}

ask contains {
	"id": "partial_arguments",
	"reason": "Some of this call's arguments were hidden or cut, so what it does cannot be checked.",
} if {
	"arguments" in input.action.unknown
}

ask contains {
	"id": "foreign_program",
	"reason": sprintf("%s has a familiar name but is not the installed program.", [lib.quote(input.action.program_path)]),
	"instead": "Call the installed program by its bare name.",
} if {
	input.action.program_zone in {"workspace", "temp", "home", "other", "device"}
	input.action.command != ""
	not _project_tool
}

ask contains {
	"id": "risky_variable",
	"reason": sprintf("Setting %s changes what a command runs, or where it connects.", [name]),
	"instead": sprintf("Run it without setting %s.", [name]),
} if {
	input.action.kind == "exec"
	some name, value in input.action.env
	_risky(upper(name), value)
}

# unseen_code has said so already.
_only_unseen if {
	"code" in input.action.unknown
	input.action.traits == ["eval"]
	input.action.class == "inline"
}

_downloaded if {
	some program in input.action.piped_from
	program in {"curl", "wget", "fetch", "http", "https", "xh", "aria2c", "lynx", "nc", "ncat", "netcat", "socat"}
}

# Most text has none of these, and is spared the regular expression.
_may_destroy(text) if {
	some word in ["rm ", "git ", "mkfs", "dd ", "find "]
	contains(text, word)
}

_destructive := concat("", [
	`(^|["'\x60])(sudo )?(rm (-\S+ )*(-\w*[rR]|--rec)|git (reset --hard|clean -\w*f|push (-f|--force)|checkout -- )`,
	`|mkfs\b|dd .*of=/dev/|find .* -delete)`,
])

_effects := {
	"process": "start processes",
	"delete": "delete files or data",
	"write": "write files",
	"network": "use the network",
	"eval": "run further code",
	"env": "read the environment",
}

# Where package and version managers put programs.
_tool_folders := concat("", [
	`(node_modules/\.bin|/shims|(env[\d.]*|envs/[^/]+|vendor|go|\.cargo|\.local|\.bun|\.docker|conda\d?|miniforge\d?`,
	`|versions/(node/)?[^/]+|^/Applications/[^/]+\.app/Contents/Resources)/bin)/[^/]+$`,
])

_project_tool if {
	input.action.program_zone != "temp"
	regex.match(_tool_folders, input.action.program_path)
}

_project_tool if regex.match(`^(/private)?/tmp/[^/]*env[^/]*/bin/(python|pip|pytest)[\d.]*$`, input.action.program_path)

_project_tool if {
	input.action.program_zone == "workspace"
	regex.match(`(^|/)(bin/[^/]+|gradlew|mvnw|artisan|mill|pants|bazel|test|install|script)$`, input.action.program_path)
}

_risky(name, _) if name in _risky_names

# Folders after the inherited ones cannot replace a program. Before them, only the usual homes of tools may stand.
_risky("PATH", value) if not _extends_path(value)

_risky("LD_LIBRARY_PATH", _) if input.action.program_zone != "workspace"

_risky(name, value) if {
	strings.any_prefix_match(name, ["DYLD_", "GIT_CONFIG", "BASH_FUNC_", "SAYSO_"])
	not [name, value] in _without_settings
}

_risky(name, value) if {
	name in _program_names
	not value in {"cat", "less", "more", "true", "false", ":", "/bin/true", "/usr/bin/true"}
	not _set_empty(value)
}

_risky(name, value) if regex.match(_risky_values[name], value)

_risky(name, "") if {
	_risky_values[name]
	not _set_empty("")
}

_extends_path(value) if {
	folders := split(value, ":")
	inherited := min([i | some i, folder in folders; folder == "$PATH"])
	every folder in array.slice(folders, 0, inherited) {
		_tool_folder(folder)
	}
}

_tool_folder(folder) if regex.match(`^(/usr(/local)?|/opt/homebrew(/opt/[\w@][\w@.-]*)?)?/s?bin$`, folder)

_tool_folder(folder) if {
	regex.match(_tool_folders, concat("", [folder, "/tool"]))
	not regex.match(`/tmp/|/dev/shm/|\.\./`, folder)
}

# An empty value is also how an unknown one looks.
_set_empty("") if not "env" in input.action.unknown

# How tests keep the user's own settings away from git.
_without_settings := {
	["GIT_CONFIG_GLOBAL", "/dev/null"],
	["GIT_CONFIG_SYSTEM", "/dev/null"],
	["GIT_CONFIG_NOSYSTEM", "1"],
}

_risky_names := {
	"LD_PRELOAD", "LD_AUDIT", "BASH_ENV", "ZDOTDIR", "SHELLOPTS", "PS4", "PROMPT_COMMAND",
	"GIT_SSH", "GIT_SSH_COMMAND", "GIT_EXEC_PATH", "GIT_PROXY_COMMAND", "GIT_TEMPLATE_DIR", "GIT_ALLOW_PROTOCOL",
	"PYTHONSTARTUP", "PYTHONHOME", "PERL5OPT", "PERL5DB", "RUBYOPT", "LESSOPEN", "LESSCLOSE", "TAR_OPTIONS",
	"RIPGREP_CONFIG_PATH", "CURL_HOME", "WGETRC", "DOCKER_HOST", "DOCKER_CONTEXT", "GH_HOST", "GITLAB_HOST",
	"NPM_CONFIG_REGISTRY", "NPM_CONFIG_SCRIPT_SHELL", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL",
	"AWS_ENDPOINT_URL", "GIT_WORK_TREE",
}

_program_names := {
	"PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER", "AWS_PAGER", "SYSTEMD_PAGER", "PSQL_PAGER", "BROWSER",
	"EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_EXTERNAL_DIFF", "KUBECTL_EXTERNAL_DIFF",
	"GIT_ASKPASS", "SSH_ASKPASS", "SUDO_ASKPASS", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY",
}

_risky_values := {
	"NODE_OPTIONS": `(^|\s)(-r|--require|--import|--(experimental-)?loader)\b`,
	"GOFLAGS": `-(tool)?exec`,
	"GOPROXY": `://`,
	"JAVA_TOOL_OPTIONS": `agent`,
	"RUSTC_WRAPPER": `/`,
	"ENV": `/`,
	"CC": `^/(tmp|var/tmp|dev)/`,
	"CXX": `^/(tmp|var/tmp|dev)/`,
}
