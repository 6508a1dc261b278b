# Helpers of every form, for the rules that the differential test generates.
package h

names := {"git", "rm", "go"}

ordered := ["-f", "-r", "--force"]

mixed := {"git", 1, true, ["git"]}

table := {"git": {"push", "log"}, "rm": {"x"}}

computed := {upper(name) | some name in names}

globs := ["/w/*", "/etc/**", "*.env"]

missing := table[lower("NOTHING")]

action := input.action

program := input.action.program

is_exec if input.action.kind == "exec"

is_file if input.action.kind in {"read", "write"}

is_file if input.action.kind == "delete"

default forced := false

forced if "-f" in input.action.flags

forced if input.action.push.force

default level := "low"

level := "high" if input.action.program == "rm"

level := "mid" if input.action.subcommand == "push"

tier := 1 if {
	input.action.program == "git"
} else := 2 if {
	input.action.kind == "exec"
} else := 3

any_flag := flag if some flag in input.action.flags

long_flags contains flag if {
	some flag in input.action.flags
	startswith(flag, "--")
}

long_flags contains "--always" if input.caller.user == "dev"

by_flag[flag] := i if some i, flag in input.action.flags

nested.deep.value := input.call.tool

staff if "staff" in input.caller.groups

runs(name) if input.action.program == name

has(a, flags) if {
	some flag in a.flags
	flag in flags
}

size("git") := 3

size("rm") := 2

size(word) := 3 if word == "go"

default kind_of(_) := "other"

kind_of(word) := "flag" if startswith(word, "-")

kind_of(word) := "path" if contains(word, "/")

untrue(_) := false

swap([a, b]) := [b, a]

same(x, x) := true

twice(x) := concat("", [x, x])

sign(n) := "none" if {
	n == 0
} else := "few" if {
	n < 3
} else := twice(format_int(n, 10))

pick(list) := x if some x in list

broken := to_number(lower("X"))

unbroken if not broken

both[flag] := true if some flag in input.action.flags

both.fixed := true

deep[flag].on := true if some flag in input.action.flags

sets.words contains word if some word in input.action.argv

short if {
	some x in [input.action.source, count(input.action.unknown)]
	count(x) < 4
}

labelled(name) := name if {
	some x in [input.action.source, count(input.action.unknown)]
	count(x) < 4
}
