# The tests' agents run `mark WORD`, which notes that it ran. The word picks the rule; other words have none.
package sayso.test

word := input.action.argv[1] if input.action.program == "mark"

allow contains {"id": "allowed"} if startswith(word, "allowed")

allow contains {"id": "allowed_exactly"} if {
	word in {"rewritten", "leak", "leak-and-fail", "classified", "kill", "crash", "env"}
}

allow contains {"id": "notes"} if {
	input.action.server == "notes"
	input.action.name == "show"
}

deny contains {"id": "denied", "reason": "Marks are rationed.", "instead": "Use a pencil."} if startswith(word, "denied")

deny contains {"id": "stopped", "reason": "This run is over.", "stop": true} if word == "stopped"

deny contains {"id": "erase", "reason": "Notes are kept for ever."} if {
	input.action.server == "notes"
	input.action.name == "erase"
}

deny contains {"id": "vault", "reason": "The vault stays shut."} if {
	input.action.kind in {"read", "write"}
	startswith(input.action.relative, "vault/")
}

rewrite contains {"id": "renamed", "reason": "The old name is retired.", "argv": ["mark", "rewritten"]} if {
	word == "original"
}

rewrite contains {"id": "renamed_and_asked", "reason": "The old name is retired.", "argv": ["mark", "asked-anew"]} if {
	word == "original-asked"
}

ask contains {"id": "asked", "reason": "Marks need a witness."} if startswith(word, "asked")

ask contains {"id": "hurried", "reason": "Marks need a witness.", "timeout": 1} if word == "unanswered"

deny_result contains {"id": "classified", "reason": "That output is classified."} if {
	contains(input.result.text, "EYES-ONLY")
}
