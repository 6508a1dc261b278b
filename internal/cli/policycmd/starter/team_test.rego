package sayso.team_test

import data.sayso.team

# A Rego test gives one rule an input made by hand. The cases in cases.yaml start from a
# real command and go through the whole policy, which is usually what you want.
test_apply_is_denied if {
	some entry in team.deny with input.action as {"kind": "exec", "program": "terraform", "subcommand": "apply"}
	entry.id == "no_prod_apply"
}

test_plan_is_not if {
	count(team.deny) == 0 with input.action as {"kind": "exec", "program": "terraform", "subcommand": "plan"}
}
