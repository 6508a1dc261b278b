# METADATA
# title: Forges
# description: Reading pull requests, issues and runs is a query. Whatever others will see asks.
package sayso.std.forges

import data.sayso.std.lib

allow contains {"id": "api_read"} if {
	input.action.class == "api"
	input.action.understood

	# An unknown endpoint is fine: only the method and the fields make a request write.
	not "arguments" in input.action.unknown
	_reads
	not _other_host
}

deny contains {
	"id": "delete_repository",
	"reason": lib.says(input.action, "deletes a repository, with its issues and history."),
	"instead": "If it really must go, the user can delete it.",
} if {
	input.action.class == "api"
	"DELETE" in _methods
	regex.match(`^/?(repos/[^/]+|projects)/[^/]+/?$`, input.action.args[0])
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "acts on the forge in the user's name, where others will see it."),
	"instead": "Give the user the text or the change, so that they can post it.",
} if {
	input.action.class in {"forge", "api"}
	not _reads
}

_methods contains upper(method) if some method in lib.flag_values(input.action, "--method")

_other_host if {
	some endpoint in input.action.args
	regex.match(`^\w+://`, endpoint)
	not startswith(endpoint, "https://api.github.com/")
}

# Without --method, fields turn a request into a POST.
_reads if {
	input.action.class == "api"
	_methods == set()
	not lib.has_flag(input.action, {"--field", "--raw-field", "--input"})
}

_reads if {
	input.action.class == "api"
	_methods in {{"GET"}, {"HEAD"}}
}

_reads if {
	input.action.class == "api"
	input.action.args == ["graphql"]
	not "--input" in input.action.flags
	fields := array.concat(lib.flag_values(input.action, "--field"), lib.flag_values(input.action, "--raw-field"))
	queries := [field | some field in fields; startswith(field, "query=")]
	queries != []
	every query in queries {
		regex.match(`^query=\s*(query\b|\{)`, query)
		not regex.match(`\bmutation\b`, query)
	}
}
