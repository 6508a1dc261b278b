# METADATA
# description: Our own rules, on top of the packs that sayso ships.
# schemas:
#   - input: schema.input
package sayso.team

# A call is broken into actions, and each rule sees one of them as input.action.
# `sayso eval --explain COMMAND` shows the actions of a command, with their fields.
# For each action deny beats ask, and ask beats allow. With no rule, a person is asked.
# Editors complete input's fields from .schemas/input.json.

# The agent reads `reason` and `instead`, so write them as you would to a colleague.
deny contains {
	"id": "no_prod_apply",
	"reason": "Production is changed only by the release pipeline.",
	"instead": "Run `terraform plan` and put the output in the pull request.",
} if {
	input.action.kind == "exec"
	input.action.program == "terraform"
	input.action.subcommand == "apply"
}

# One rule on a path covers the edit tools, `sed -i`, redirections and `rm` alike.
# An ask may also give "approvers" (groups), "quorum" and "timeout".
ask contains {
	"id": "migrations",
	"reason": "A migration cannot be taken back once it has run.",
} if {
	input.action.kind in {"write", "delete"}
	startswith(input.action.relative, "migrations/")
}

# An allow settles what no other rule speaks about. To relax a shipped ask or deny,
# you need an `except`: `sayso eval --explain` prints it for you.
allow contains {"id": "status_tool"} if {
	input.action.kind == "exec"
	input.action.program == "teamctl"
	input.action.subcommand == "status"
}
