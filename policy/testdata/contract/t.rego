# Rules about made-up programs and tools, which show each part of the rule contract. The shipped packs are off.
package sayso.t

allow contains {"id": "ok"} if input.action.program in {"ok", "safe", "advised", "marks", "needs", "slow", "boom"}

allow contains {"id": "files"} if input.action.kind in {"read", "write"}

allow contains {"id": "tools"} if input.action.server == "shop"

deny contains {"id": "bad", "reason": "Bad is bad.", "instead": "Run `ok`."} if input.action.program == "bad"

deny contains {"id": "worse", "reason": "Worse is worse.", "stop": true} if "--worse" in input.action.flags

deny contains {"id": "guests", "reason": "Guests may do nothing."} if "guests" in input.caller.groups

ask contains {"id": "needs", "reason": "It needs a look."} if input.action.program == "needs"

ask contains {
	"id": "refund", "reason": sprintf("A refund of %v.", [input.action.arguments.amount]),
	"approvers": {"finance", "audit"}, "quorum": 2, "timeout": "90s", "not_self": true, "stand_in": "leads", "stand_in_after": 30,
} if {
	input.action.name == "refund"
	input.action.arguments.amount > data.limits.refund
}

advise contains {"id": "advised", "reason": "This is slow.", "instead": "Add --fast."} if input.action.program in {"advised", "chatty"}

label contains {"id": "marked"} if input.action.program == "marks"

label contains {"id": "met"} if contains(input.result.text, "classified")

deny contains {"id": "after_mark", "reason": "Twice is enough."} if {
	input.action.program == "marks"
	not input.session.counts["t.marked"] < 2
}

deny contains {"id": "after_met", "reason": "Not after that."} if {
	input.action.program == "safe"
	"met" in input.session.labels
}

except contains {"id": "mild", "rule": "t.bad", "reason": "It is mild."} if input.action.subcommand == "mild"

except contains {"id": "gentle", "rule": "t.bad", "reason": "Without --hard it is gentle."} if {
	input.action.subcommand == "gentle"
	not "--hard" in input.action.flags
}

except contains {"id": "quiet", "rule": "t.advised", "reason": "Enough said."} if input.action.subcommand == "quietly"

except contains {"id": "as_typed", "rule": "t.unsafe", "reason": "Leave it."} if input.action.subcommand == "literally"

except contains {"id": "boom_anyway", "rule": "t.boom", "reason": "No use."} if input.action.program == "boom"

allow contains {"id": "soft"} if {
	input.action.program == "soft"
	not "--hard" in input.action.flags
}

allow contains {"id": "wary"} if {
	input.action.program == "wary"
	not "--hard" in input.action.flags
	not "program" in input.action.unknown
}

allow contains {"id": "small"} if {
	input.action.name == "pay"
	object.get(input.action.arguments, "amount", 0) < 10
}

replacements := {"unsafe": "safe", "older": "unsafe", "tobad": "bad", "toneeds": "needs", "ping": "pong", "pong": "ping", "ok": "ok"}

rewrite contains {
	"id": "unsafe", "reason": "There is a safe form.",
	"argv": array.concat([replacements[input.action.program]], array.slice(input.action.argv, 1, 99)),
}

rewrite contains {"id": "other", "reason": "Another form.", "argv": ["ok"]} if "--other" in input.action.flags

rewrite contains {"id": "whole_line", "reason": "Another line.", "arguments": {"command": "ok"}} if "--line" in input.action.flags

rewrite contains {"id": "time", "reason": "It takes long.", "arguments": {"timeout": 5}} if "--long" in input.action.flags

rewrite contains {"id": "scale", "reason": "Three will do.", "arguments": {"replicas": 3, "force": null}} if input.action.name == "scale"

rewrite contains {"id": "scale_up", "reason": "Four, in prod.", "arguments": {"replicas": 4}} if input.action.arguments.env == "prod"

rewrite contains {"id": "misplaced", "reason": "No.", "argv": ["ok"]} if input.action.name == "misplaced"

deny contains {"id": "boom", "reason": "Never."} if {
	input.action.program == "boom"
	to_number(input.action.subcommand) > 1
}

ask contains {"id": "malformed", "reason": "Some people.", "quorum": input.action.arguments.people} if input.action.arguments.people

deny contains {"id": "slow", "reason": "Never."} if {
	input.action.program == "slow"
	some a in numbers.range(1, 1000)
	some b in numbers.range(1, 1000)
	some c in numbers.range(1, 1000)
	a + b + c < 0
}

rewrite_result contains {"id": "secrets", "reason": "It held a secret.", "mask": true} if input.result.secrets != []

rewrite_result contains {"id": "cards", "reason": "It held a card.", "mask": cards} if {
	cards := regex.find_n(`\b4\d{15}\b`, input.result.text, -1)
	cards != []
}

rewrite_result contains {"id": "noise", "reason": "It was noise.", "text": "quiet"} if contains(input.result.text, "noise")

rewrite_result contains {"id": "din", "reason": "It was din.", "text": "hush"} if contains(input.result.text, "din")

deny_result contains {"id": "classified", "reason": "It is classified."} if contains(input.result.text, "classified")

ask_result contains {"id": "odd", "reason": "It looks odd."} if contains(input.result.text, "odd")

advise_result contains {"id": "failed", "reason": "Read the log."} if input.result.is_error

except contains {"id": "cleared", "rule": "t.classified", "reason": "Cleared."} if input.action.name == "public.txt"
