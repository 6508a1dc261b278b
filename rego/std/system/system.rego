# METADATA
# title: System
# description: The machine itself, its processes, and other users' rights.
package sayso.std.system

import data.sayso.std.lib

allow contains {"id": "own_job"} if {
	input.action.program == "kill"
	_own_job
}

deny contains {
	"id": "destructive",
	"reason": lib.says(input.action, "does damage that cannot be undone."),
	"instead": "If it is really needed, explain why and let the user run it.",
} if {
	input.action.class == "destructive"
	not _throwaway
}

deny contains {
	"id": "kill_everything",
	"reason": lib.says(input.action, "ends every process that it can reach."),
	"instead": "Find the one process with `pgrep -l NAME` and end it by its id.",
} if {
	input.action.program == "kill"
	count(input.action.argv) > 2
	input.action.argv[count(input.action.argv) - 1] == "-1"
}

deny contains {
	"id": "fork_bomb",
	"reason": "This function starts copies of itself until the machine stops answering.",
	"instead": "To test under load, start a fixed number of processes.",
} if {
	"program" in input.action.unknown
	regex.match(`\(\)\s*\{\s*\S+\s*\|\s*\S+\s*&\s*\}`, lib.shell_line(input.call))
}

ask contains {
	"id": "privileged",
	"reason": lib.says(input.action, "runs with another user's rights."),
	"instead": "Do it as the current user, inside the project, if that is possible.",
} if {
	input.action.class == "privileged"
}

ask contains {
	"id": "signal",
	"reason": lib.says(input.action, "signals processes that may not be this session's."),
	"instead": "A job that you started in this shell can be ended with `kill %1`.",
} if {
	input.action.class == "process"
	not _own_job
}

# Signal 0 only asks whether a process is there, but a later signal replaces it.
ask contains {
	"id": "signal",
	"reason": lib.says(input.action, "signals processes that may not be this session's."),
	"instead": "A job that you started in this shell can be ended with `kill %1`.",
} if {
	input.action.program in {"kill", "pkill", "killall"}
	"-0" in input.action.flags
	some word in input.action.argv
	regex.match(`^-([1-9]|[A-Z]{3}|s$|-signal)`, word)
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "changes this machine's setup, beyond the project."),
} if {
	input.action.class == "system"
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "may erase whatever that image file or test database holds."),
} if {
	input.action.class == "destructive"
	_throwaway
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "throws away data that may exist nowhere else."),
	"instead": "Leave the data in place, or copy it somewhere safe first.",
} if {
	input.action.class == "discard"
	input.action.program != "git"
}

ask contains {
	"id": "open_permissions",
	"reason": lib.says(input.action, "lets every user of this machine change the file, or run it as its owner."),
	"instead": "Give only what is needed, as in `chmod u+x FILE`.",
} if {
	input.action.program in {"chmod", "install", "mkdir"}
	some mode in _modes
	regex.match(`^0*([0-7]{2,3}[2367]|[2-7][0-7]{3})$|(^|,)[ug]*[ao][ugo]*[+=][rxX]*w|[+=][rwxX]*s`, mode)
}

_throwaway if {
	not input.action.dynamic
	strings.any_suffix_match(input.action.args, [".img", ".raw", "swapfile"])
	not contains(concat(" ", input.action.argv), "dev/")
}

_throwaway if {
	input.action.program == "dropdb"
	regex.match(`^(test_\w+|\w+_test)$`, input.action.args[count(input.action.args) - 1])
}

_modes := array.slice(input.action.args, 0, 1) if {
	input.action.program == "chmod"
} else := lib.flag_values(input.action, "--mode")

# server & pid=$!; ...; kill $pid, where the line sets pid nowhere else.
_own_job if {
	"argv" in input.action.unknown
	kill_variable := `^kill(?: -\w+)? "?\$\{?(\w+)\}?"?(?: +\d?>.*)?$`
	name := regex.find_all_string_submatch_n(kill_variable, input.action.source, 1)[0][1]
	settings := regex.find_n(sprintf(`(^|[^$\w{])%s\b(=\$!)?`, [name]), lib.shell_line(input.call), 2)
	count(settings) == 1
	endswith(settings[0], "=$!")
}

_own_job if regex.match(`^kill( -\w+)?( +(%[\d%+-]?|"?\$!"?))+( +\d?>.*)?$|^kill -l( |$)`, input.action.source)
