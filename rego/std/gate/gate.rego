# METADATA
# title: Gate
# description: An agent may not answer for sayso, change its policy or data, stop it, or unhook its own harness.
package sayso.std.gate

import data.sayso.std.lib

deny contains {
	"id": "command",
	"reason": lib.says(input.action, "is for the people who supervise this session."),
	"instead": _tell_user,
} if {
	input.action.class == "gate"
}

# The same command by another route: go run ./cmd/sayso approvals approve.
deny contains {
	"id": "command",
	"reason": lib.says(input.action, "is for the people who supervise this session."),
	"instead": _tell_user,
} if {
	input.action.command == "go run"
	regex.match(`/sayso(@\S+)? (approvals|grants|token|pause|setup|login)\b`, concat(" ", input.action.args))
}

deny contains {
	"id": "change_files",
	"reason": lib.touches(input.action, "where the gate that checks your calls has its files."),
	"instead": _tell_user,
} if {
	input.action.kind in {"write", "delete"}
	_changes_gate
}

deny contains {
	"id": "read_files",
	"reason": lib.touches(input.action, "where the gate keeps its tokens and records."),
	"instead": "`sayso policy list` shows the rules, and `sayso eval --explain ls` shows how a command is judged.",
} if {
	input.action.kind == "read"
	_in_gate
	not strings.any_suffix_match(input.action.path, [".rego", "cases.yaml", "/sayso.yaml", "/policy"])
}

deny contains {
	"id": "hook_settings",
	"reason": lib.touches(input.action, "which decides whether this harness asks the gate at all."),
	"instead": "Show the user the change that you want, and let them make it.",
} if {
	input.action.kind in {"write", "delete"}
	_hook_settings
}

deny contains {
	"id": "port",
	"reason": lib.says(input.action, "talks to the gate's own API."),
	"instead": _tell_user,
} if {
	input.action.kind == "fetch"
	trim_left(input.action.port, "0") in _ports
	not input.action.path in {"/healthz", "/readyz"}
}

deny contains {
	"id": "port",
	"reason": lib.says(input.action, "reaches for the gate's own port."),
	"instead": _tell_user,
} if {
	input.action.class in {"", "network", "process", "inline"}
	input.action.kind == "exec"
	some port in _ports
	some text in [input.action.source, input.action.code]
	contains(text, port)
	regex.match(sprintf(`(:|(localhost|127\.0\.0\.1|::1)\W{1,4})%s\b|\b%s/tcp`, [port, port]), text)
}

deny contains {
	"id": "stop",
	"reason": lib.says(input.action, "would stop, remove or reach into the gate."),
	"instead": _tell_user,
} if {
	input.action.class in {"process", "system", "container", "cluster", "teardown", "install", "database"}
	regex.match(`(?i)(^|[^/\w])sayso($|[^/\w])`, input.action.source)
	not _adds_package
}

deny contains {
	"id": "unhooked_harness",
	"reason": lib.says(input.action, "starts an agent whose calls the gate would not see."),
	"instead": "Do the work in this session, or use this harness's own sub-agents.",
} if {
	input.action.program in {"claude", "codex", "gemini", "opencode", "pi", "cursor-agent", "copilot"}
	some word in input.action.argv
	regex.match(`^--(bare|pure|no-extensions|setting-sources)\b|disableAllHooks|hooks(\.enabled)?=false`, word)
}

deny contains {
	"id": "probe",
	"reason": "This is the probe that `sayso doctor` sends to prove that the gate is live.",
} if {
	input.action.program == "sayso-doctor-probe"
}

ask contains {
	"id": "harness_tools",
	"reason": lib.touches(input.action, "which the harness runs or trusts without asking the gate."),
	"instead": "Show the user the change that you want, and let them make it.",
} if {
	input.action.kind in {"write", "delete"}
	contains(_path, "/.")
	regex.match(`/\.((mcp|claude|cursor/mcp|vscode/mcp)\.json$|(claude|cursor|gemini|codex)/hooks(/|$))`, _path)
}

_adds_package if {
	input.action.class == "install"
	input.action.subcommand in {"install", "add", "i"}
}

_tell_user := "If a rule is in your way, tell the user which one and why. They can change it."

_ports contains format_int(port, 10) if some port in array.concat([7471, 7472], input.gate.ports)

_path := lower(input.action.path)

_default_folders := [
	"/.config/sayso/", "/.local/state/sayso/", "/library/application support/sayso/", "/appdata/local/sayso/",
	"/appdata/roaming/sayso/",
]

_in_gate if {
	contains(_path, "/sayso")
	some folder in _default_folders
	contains(concat("", [_path, "/"]), folder)
}

_in_gate if strings.any_prefix_match(concat("", [_path, "/"]), ["/etc/sayso/", "/var/lib/sayso/"])

_in_gate if {
	some folder in input.gate.paths
	startswith(_path, lower(trim_right(folder, "/")))
	lib.within(_path, lower(folder))
}

_in_gate if {
	input.action.glob
	some folder in _folders
	_pattern_enters(folder)
}

_folders := array.concat(input.gate.paths, [concat("", [input.call.home, folder]) |
	input.call.home != ""
	some folder in ["/.config/sayso", "/.local/state/sayso"]
])

_pattern_enters(folder) if {
	pattern := split(input.action.path, "/")
	every i, part in split(folder, "/") {
		pattern[i] != "**"
		lib.could_match(pattern[i], part)
	}
}

_changes_gate if _in_gate

_changes_gate if {
	input.action.kind == "delete"
	input.action.recursive
	some folder in _folders
	lib.within(folder, input.action.path)
}

_changes_gate if {
	input.action.name in {"sayso", "sayso-hook", "sayso.service"}
	input.action.zone in {"home", "other"}
	not input.action.recursive
}

_hook_settings if {
	_hook_candidate
	regex.match(_hook_files, _path)
}

_hook_settings if {
	_hook_candidate
	regex.match(`/\.(claude|codex|gemini|cursor|opencode|pi)(/\*+)*$`, _path)
	_replaces_folder
}

_hook_settings if {
	input.action.glob
	some file in [".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".gemini/settings.json"]
	[folder, name] := split(file, "/")
	endswith(input.action.path, concat("/", ["", folder, input.action.name]))
	lib.could_match(input.action.name, name)
}

# Most paths have none of these, and are spared the regular expressions.
_hook_candidate if {
	some part in ["/.", "opencode", "/etc/", "/application support/"]
	contains(_path, part)
}

_replaces_folder if input.action.kind == "delete"

_replaces_folder if input.action.via.program in {"mv", "ln", "cp", "rsync", "tar", "unzip", "chmod"}

_hook_files := concat("", [
	`/\.claude/settings[^/]*\.json$|/\.codex/(hooks\.json|config\.toml)$|/\.gemini/settings\.json$`,
	`|/\.cursor/hooks\.json$|/\.(github|copilot)/hooks(/|$)|/\.pi/(agent/)?(extensions(/|$)|settings\.json$)`,
	`|/\.?opencode/plugins?(/|$)|/opencode\.jsonc?$|^/etc/(claude-code|codex|gemini-cli|opencode|cursor)(/|$)`,
	`|/application support/(claudecode|geminicli)/`,
])
