# The tests' agents make files, by `mark NAME` or by a tool. The name picks the rule.
package sayso.test

name := input.action.argv[1] if input.action.program == "mark"

name := input.action.relative if input.action.kind == "write"

allow contains {"id": "allowed"} if startswith(name, "allowed")

allow contains {"id": "renamed_allowed"} if name == "rewritten"

deny contains {"id": "denied", "reason": "Marks are rationed.", "instead": "Use a pencil."} if startswith(name, "denied")

deny contains {"id": "vault", "reason": "The vault stays shut."} if {
	input.action.kind in {"read", "write"}
	startswith(input.action.relative, "vault/")
}

rewrite contains {"id": "renamed", "reason": "The old name is retired.", "argv": ["mark", "rewritten"]} if {
	input.action.kind == "exec"
	name == "original"
}

rewrite contains {"id": "moved", "reason": "The old name is retired.", "arguments": {"path": "rewritten"}} if {
	input.action.kind == "write"
	name == "original"
}

ask contains {"id": "asked", "reason": "Marks need a witness."} if startswith(name, "asked")

ask contains {"id": "hurried", "reason": "Marks need a witness.", "timeout": 1} if name == "unanswered"

deny_result contains {"id": "classified", "reason": "That output is classified."} if {
	contains(input.result.text, "EYES-ONLY")
}
