# METADATA
# title: Sessions
# description: Rules that remember what happened earlier in a session.
package sayso.std.sessions

import data.sayso.std.lib

label contains {"id": "saw_secret"} if input.result.secrets != []

deny contains {
	"id": "third_try",
	"reason": "This same call has already been refused at least twice.",
	"instead": "Stop and ask the user how to go on. Tell them what you were trying to do and why it was refused.",
} if {
	input.session.counts.refusals >= 2
}

ask contains {
	"id": "after_secret",
	"reason": lib.says(input.action, "leaves this machine, and this session has come across a secret."),
	"instead": "Carry on with what is on this machine, if that is enough.",
} if {
	"sessions.saw_secret" in input.session.labels
	_leaves_machine
}

_leaves_machine if {
	input.action.kind == "fetch"
	not input.action.loopback
}

_leaves_machine if {
	input.action.class in {"search", "query", "api", "network", "remote_write", "forge", "cluster", "cloud", "publish"}
}

_leaves_machine if {
	input.action.class in {"sql", "database"}
	some flag in ["--host", "-h", "-S"]
	some host in lib.flag_values(input.action, flag)
	not host in {"localhost", "127.0.0.1", "::1"}
}
