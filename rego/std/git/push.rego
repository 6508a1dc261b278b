package sayso.std.git

import data.sayso.std.lib

deny contains {
	"id": "force_push",
	"reason": lib.says(input.action, "rewrites history that others have pulled."),
	"instead": "Push to a new branch and open a pull request.",
} if {
	input.action.command == "git push"
	input.action.class == "publish"
	_forced
	_reaches_shared_branch
}

deny contains {
	"id": "delete_remote_branch",
	"reason": lib.says(input.action, "deletes a branch that others build on."),
	"instead": "Leave it. If it really must go, the user can delete it.",
} if {
	input.action.command == "git push"
	input.action.class == "publish"
	input.action.push.delete
	_reaches_shared_branch
}

rewrite contains {
	"id": "force_with_lease",
	"reason": "--force-with-lease does the same as --force, but stops if somebody else has pushed to the branch.",
	"argv": [word | some i, typed in input.action.argv; some word in _with_lease(typed, i > start)],
} if {
	input.action.command == "git push"
	"--force" in input.action.flags
	input.action.class == "publish"
	input.action.understood
	not input.action.dynamic
	not _reaches_shared_branch
	start := min([i | some i, word in input.action.argv; word == "push"])
}

ask contains {
	"id": "push",
	"reason": lib.says(input.action, "publishes to a remote, where others will see it."),
} if {
	input.action.command == "git push"
	input.action.class == "publish"
}

_forced if input.action.push.force

_forced if lib.has_flag(input.action, {"--force-with-lease", "--mirror"})

_reaches_shared_branch if input.action.push.all

_reaches_shared_branch if {
	some branch in input.action.push.branches
	_shared(branch)
}

_shared(branch) if lib.shared_branch(branch)

_shared(branch) if {
	branch != ""
	branch == input.call.git.default_branch
}

_with_lease(word, true) := ["--force-with-lease"] if {
	word in {"-f", "--force"}
} else := [replace(word, "f", ""), "--force-with-lease"] if {
	regex.match(`^-[uqvd46]*f[uqvd46]*$`, word)
} else := [word]

_with_lease(word, false) := [word]
