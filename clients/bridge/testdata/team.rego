package sayso.team

allow contains {"id": "lookup"} if input.action.name == "lookup"

deny contains {"id": "no_launch", "reason": "Not today."} if input.action.name == "launch"

deny contains {"id": "no_escape", "reason": "That ends the run.", "stop": true} if input.action.name == "escape"

rewrite contains {"id": "small_pages", "reason": "Pages are small.", "arguments": {"limit": 10}} if {
	input.action.name == "lookup"
	input.action.arguments.limit > 10
}

except contains {"id": "trusted_tools", "rule": "shell.partial_arguments", "reason": "Any arguments will do."} if {
	input.call.tool in {"fetch_docs", "fetch_page"}
}

deny_result contains {"id": "no_answers", "reason": "It holds the answer key."} if contains(input.result.text, "ANSWER KEY")

except contains {"id": "read_mail", "rule": "network.outside", "reason": "Reading mail is routine."} if {
	input.action.host == "mail.example"
	input.action.method == "GET"
}

deny contains {"id": "keep_mail", "reason": "Mail is archived, never deleted."} if {
	input.action.host == "mail.example"
	input.action.method == "DELETE"
}

ask contains {"id": "payments", "reason": "Finance approves payments.", "approvers": ["finance"]} if input.action.host == "pay.example"
