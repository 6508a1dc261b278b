package sayso.team

ask contains {"id": "refund", "reason": "Large refunds need two people.", "approvers": ["finance"], "quorum": 2} if {
	input.action.name == "refund"
	input.action.arguments.amount > 500
}

allow contains {"id": "small_refund"} if {
	input.action.name == "refund"
	input.action.arguments.amount <= 500
}

ask contains {"id": "scale", "reason": "Scaling costs money."} if input.action.name == "scale"

deny contains {"id": "huge", "reason": "That is too many.", "instead": "Stay under 100."} if {
	input.action.name == "scale"
	input.action.arguments.replicas > 100
}

ask contains {"id": "page", "reason": "It wakes people.", "approvers": ["oncall"], "stand_in": "finance", "stand_in_after": "1s"} if {
	input.action.name == "page"
}

ask contains {"id": "review", "reason": "Somebody else must look.", "not_self": true} if input.action.name == "merge"

ask contains {"id": "legal", "reason": "Legal must agree.", "approvers": ["legal"]} if input.action.name == "sign"

ask contains {"id": "brief", "reason": "It cannot wait.", "timeout": "1s"} if input.action.name == "hurry"

ask contains {"id": "lint", "reason": "Linting is slow here."} if {
	input.action.program == "make"
	input.action.subcommand == "lint"
}

ask contains {"id": "git", "reason": "Git is watched here."} if input.action.program == "git"

rewrite contains {"id": "quiet", "reason": "Keep it quiet.", "argv": ["echo", "quiet"]} if input.action.argv == ["echo", "loud"]

allow contains {"id": "lookup"} if input.action.name == "lookup"

label contains {"id": "looked"} if input.action.name == "lookup"

deny contains {"id": "enough", "reason": "Three look-ups are enough."} if {
	input.action.name == "lookup"
	input.session.counts["team.looked"] >= 3
}

ask_result contains {"id": "private", "reason": "It may be private."} if contains(input.result.text, "PRIVATE")

deny_result contains {"id": "banned", "reason": "It is banned."} if contains(input.result.text, "BANNED")
