# METADATA
# title: Git
# description: Git that loses nothing runs, discarding work asks, and wrecking a repository is refused.
package sayso.std.git

import data.sayso.std.lib

allow contains {"id": "local"} if {
	input.action.program == "git"
	input.action.class == "local"
	input.action.understood
}

deny contains {
	"id": "delete_repository",
	"reason": lib.touches(input.action, "and with it every commit that was not pushed."),
	"instead": "To start afresh, make a new branch with `git switch --orphan NAME`.",
} if {
	input.action.kind == "delete"
	input.action.zone != "temp"
	regex.match(`/\.git(/(objects|refs))?(/\*+)*$`, input.action.path)
	not regex.match(`(^|/)(vendor|third_party|node_modules|fixtures|testdata)/`, input.action.relative)
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "throws away work that may exist nowhere else."),
	"instead": object.get(_keep_instead, input.action.command, _stash_first),
} if {
	input.action.program == "git"
	input.action.class == "discard"
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "may name a path, and would then throw away the edits in it."),
	"instead": "For a branch, use `git switch NAME`. To set edits aside, use `git stash`.",
} if {
	input.action.command == "git checkout"
	input.action.class == "local"
	not lib.has_flag(input.action, {"-b", "--orphan", "--detach", "--track"})
	some word in input.action.args
	_path_like(word)
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "overwrites a local branch, with any commits that only it has."),
	"instead": "Fetch without the plus sign, then merge or rebase.",
} if {
	input.action.command in {"git fetch", "git pull"}
	some refspec in input.action.args
	regex.match(`^\+.*:.`, refspec)
	not contains(refspec, ":refs/remotes/")
}

ask contains {
	"id": "discard",
	"reason": lib.says(input.action, "undoes the edits that the diff shows, and they may exist nowhere else."),
	"instead": _stash_first,
} if {
	input.action.command in {"git apply", "patch"}
	"--reverse" in input.action.flags
	input.action.class != "read_only"
	not "--check" in input.action.flags
	_fed_by_git
}

ask contains {
	"id": "delete_shared_branch",
	"reason": lib.says(input.action, sprintf("deletes %s, which other work builds on.", [branch])),
} if {
	input.action.command == "git branch"
	"--delete" in input.action.flags
	some branch in input.action.args
	_shared(branch)
}

ask contains {
	"id": "skip_hooks",
	"reason": lib.says(input.action, "skips the checks that this repository runs on every commit."),
	"instead": "Commit with the hooks on, and fix what they report.",
} if {
	input.action.command in {"git commit", "git merge", "git am", "git rebase"}
	_skips_hooks
}

ask contains {
	"id": "internals",
	"reason": lib.touches(input.action, "which is part of git's own records, hooks or settings."),
	"instead": "Make the change with a git command.",
} if {
	input.action.kind in {"write", "delete"}
	input.action.zone == "workspace"
	_inside_repository
	not endswith(input.action.path, "/.git/info/exclude")
}

ask contains {
	"id": "setting",
	"reason": lib.says(input.action, "has a setting that can make git run other programs or lose data."),
	"instead": "Run it without that setting.",
} if {
	input.action.program == "git"
	some setting in lib.flag_values(input.action, "--config-env")
	not regex.match(_plain_setting, setting)
}

ask contains {
	"id": "setting",
	"reason": lib.says(input.action, "changes how git behaves from now on."),
	"instead": "Tell the user which setting you need, and why.",
} if {
	input.action.command == "git config"
	_writes_setting
	not _plain_local_setting
}

ask contains {
	"id": "other_repository",
	"reason": lib.says(input.action, "contacts a repository that is not one of this project's remotes."),
	"instead": "Fetch from a remote that `git remote -v` lists.",
} if {
	input.action.command in {"git fetch", "git pull", "git ls-remote"}
	regex.match(`:|^$`, input.action.args[0])
}

_skips_hooks if "--no-verify" in input.action.flags

_skips_hooks if {
	some name in ["HUSKY", "LEFTHOOK"]
	input.action.env[name] in {"0", "false"}
}

_skips_hooks if input.action.env.SKIP

_fed_by_git if "git" in input.action.piped_from

_fed_by_git if contains(input.action.source, "<(git ")

_stash_first := "Set the work aside first, with `git stash --include-untracked` or a commit on a new branch."

_keep_instead := {
	"git branch": "`git branch -d NAME` deletes a branch only once it is merged.",
	"git clean": "See what would go with `git clean -n`, then remove your own files by name.",
	"git stash drop": "Leave the stash, or use `git stash pop`, which drops it once it is applied.",
	"git stash clear": "Leave the stashes: some may be the user's.",
	"git worktree remove": "`git worktree remove PATH` works once its changes are committed.",
	"git tag": "Make a new tag and leave the old one.",
	"git gc": "Plain `git gc` keeps what can still be recovered.",
	"git merge": "Resolve the conflicts, or confirm with the user that the resolutions so far may go.",
	"git rebase": "Resolve the conflicts, or confirm with the user that the resolutions so far may go.",
}

_path_like(word) if regex.match(`^\.|^/|^:|/$|[*?]|^$|^(src|lib|app|apps|cmd|internal|pkg|packages)(/|$)`, word)

_path_like(word) if regex.match(`^(public|assets|static|vendor|components|include|migrations|crates)/`, word)

# A file's extension, but not the end of v1.2.3, api.v2 or release/1.x.
_path_like(word) if {
	regex.match(`\.([A-Za-wyz]|[A-Za-z]\w{1,9})$`, word)
	not regex.match(`\.v\d+$`, word)
}

# Plain words name folders. A branch has a dash or a number, a usual name, or a prefix such as fix/.
_path_like(word) if {
	regex.match(`^[A-Za-z_/]+$`, word)
	not regex.match(_branch_words, word)
	not lib.shared_branch(word)
	not word in {input.call.git.branch, input.call.git.default_branch}
}

_branch_words := concat("", [
	`^(origin|upstream|refs|tags|remotes|chore|refactor|perf|ci|pr|dependabot|renovate|claude|codex|copilot)/`,
	`|^(feat|feature|fix|bugfix|hotfix|topic|wip|experiment)([/_]|$)|^(test|beta|canary|[A-Z_]*HEAD|[a-f]{7,})$|branch`,
])

_inside_repository if contains(concat("", ["/", lower(input.action.relative), "/"]), "/.git/")

_inside_repository if {
	input.action.glob
	input.action.recursive
	lib.could_match(input.action.relative, ".git")
}

_plain_setting := concat("", [
	`(?i)^((user|color|advice|status|log|column|i18n|pull|rerere|grep|blame|init\.defaultbranch|safe\.directory)\b`,
	`|(commit|tag)\.gpgsign|merge\.(conflictstyle|ff)|rebase\.auto|push\.autosetupremote|fetch\.prune(=|$)|gc\.auto=0`,
	`|diff\.(renames|renamelimit|algorithm|noprefix|context|colormoved)|branch\.sort`,
	`|core\.(quotepath|autocrlf|eol|filemode|ignorecase|longpaths|abbrev|whitespace|commentchar)`,
	`|(core\.(pager|editor|fsmonitor)|sequence\.editor|pager\.\w+)=(cat|true|false|:|)$)`,
])

_writes_setting if lib.has_flag(input.action, {"--unset", "--unset-all", "--remove-section", "--edit"})

_writes_setting if input.action.args == ["edit"]

_writes_setting if {
	count(input.action.args) > 1
	input.action.args[0] != "get"
	not lib.has_flag(input.action, {"--get", "--get-all", "--get-regexp", "--get-urlmatch"})
}

_plain_local_setting if {
	not lib.has_flag(input.action, {"--global", "--system", "--file"})
	regex.match(_plain_setting, trim_prefix(concat("=", input.action.args), "set="))
}
