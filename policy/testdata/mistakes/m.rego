# Each mistake says, on the line where it must be reported, what the report must contain.
package sayso.m

import input.action as act

alias := input.action

deny contains {"id": "a", "reason": "R."} if input.action.progam == "x" # want: did you mean program?

deny contains {"id": "b", "reason": "R."} if input.command == "x" # want: did you mean input.action.command?

deny contains {"id": "c", "reason": "R."} if act.push.forse # want: did you mean force?

deny contains {"id": "d", "reason": "R."} if {
	input.action.kind == "exce" # want: did you mean exec?
	a := input.action
	a.flgas[_] == "-f" # want: did you mean flags?
	alias.pth == "x" # want: did you mean path?
	input.action.program.name == "x" # want: has no fields
	input.call.arguments.anything.at.all
	input.action.env.HOME
}

denny contains {"id": "e", "reason": "R."} if input.action.program == "x" # want: did you mean deny?

block contains {"id": "f", "reason": "R."} if input.action.program == "x" # want: the sets are

deny contains {"id": "g"} if input.action.program == "x" # want: no "reason"

deny contains {"id": "a", "reason": "Again."} if input.action.program == "y" # want: already used at m.rego:8

deny contains {"id": input.call.tool, "reason": "R."} if input.action.program == "y" # want: needs an "id"

deny contains "text" if input.action.program == "y" # want: must be an object

ask contains {"id": "h", "reason": "R.", "approver": ["a"]} if input.action.program == "y" # want: did you mean approvers?

ask contains {"id": "i", "reason": "R.", "timeout": "soon"} if input.action.program == "y" # want: "timeout" must be

rewrite contains {"id": "j", "reason": "R."} if input.action.program == "y" # want: "argv" or "arguments"

except contains {"id": "k", "rule": "m.nothing", "reason": "R."} if input.action.program == "y" # want: names no rule

except contains {"id": "l", "rule": "sound", "reason": "R."} if input.action.program == "y" # want: did you mean m.sound?

advise if input.action.program == "y" # want: advise is a set of entries

deny contains {"id": "m", "reason": "R."} if { # want: did you mean deny_result?
	input.action.kind == "read"
	input.result.is_error
}

ask contains {
	"id": "n",
	"reason": sprintf("For %s.", [input.call.arguments.customer]), # want: whenever input.call.arguments.customer is absent
} if {
	input.action.name == "refund"
	not input.call.arguments.customer == "us"
}

deny contains {"id": "o", "reason": text} if {
	input.action.program == "git"
	text := sprintf("Not to %s.", [input.action.operands[1]]) # want: would vanish
}

deny contains {"id": "p", "reason": sprintf("Not %s.", [input.action.path])} if input.action.kind == "exec" # want: would vanish

deny contains {"id": "q", "reason": "R."} if regex.match(`x`, input.action.source) # want: warning: m.q defeats

deny contains {"id": "r", "reason": "R."} if runs("x") # want: warning: m.r defeats

deny contains {"id": "s", "reason": "R."} if alias.program == "x" # want: warning: m.s defeats

deny contains {"id": "t", "reason": "R."} if { # want: warning: m.t uses `with`
	input.action.program == "x"
	runs("y") with input.action.program as "y"
}

runs(name) if input.action.program == name

# These are sound.
allowed := {"x"}

deny contains {"id": "sound", "reason": sprintf("%v of %s.", [input.call.arguments.amount, input.action.name])} if {
	input.action.kind == "tool"
	input.call.arguments.amount > 5
}

deny contains entry if {
	act.program in allowed
	entry := {"id": "assigned", "reason": $"Not {input.call.arguments.why}.", "instead": object.get(input.call.arguments, "x", "")}
}

deny contains object.union({"id": "joined"}, {"reason": "R."}) if input.action.program == "x"

deny contains {"id": "friday", "reason": "R."} if time.weekday(input.now) == "Friday"
