# The tests' tools are named for their verdicts, as are the words after `mark`.
package sayso.test

word := input.action.name if input.action.kind == "tool"

word := input.action.argv[1] if input.action.program == "mark"

allow contains {"id": "allowed"} if word in {"allowed", "rewritten"}

deny contains {"id": "denied", "reason": "Marks are rationed."} if word == "denied"

deny contains {"id": "stopped", "reason": "This run is over.", "stop": true} if word == "stopped"

ask contains {"id": "asked", "reason": "Marks need a witness."} if word == "asked"

ask contains {"id": "routed", "reason": "Marks need a reviewer.", "approvers": ["reviewers"]} if word == "routed"

rewrite contains {"id": "rewritten", "reason": "One region only.", "arguments": {"region": "north"}} if {
	word == "rewritten"
	input.call.arguments.region != "north"
}

deny contains {"id": "vault", "reason": "The vault stays shut."} if {
	input.action.kind in {"read", "write", "delete"}
	startswith(input.action.relative, "vault/")
}

deny_result contains {"id": "classified", "reason": "That output is classified."} if {
	contains(input.result.text, "EYES-ONLY")
}

ask_result contains {"id": "reviewed", "reason": "That output needs a look."} if contains(input.result.text, "LOOK-FIRST")
