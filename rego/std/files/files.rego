# METADATA
# title: Files
# description: Reading is free, the workspace and temporary folders may be edited, and wreckage is refused.
package sayso.std.files

import data.sayso.std.lib

allow contains {"id": "read"} if input.action.kind == "read"

allow contains {"id": "edit"} if {
	input.action.kind in {"write", "delete"}
	input.action.zone in {"workspace", "temp"}
}

allow contains {"id": "harness_notes"} if {
	input.action.kind == "write"
	input.action.zone == "home"
	_harness_notes
}

deny contains {
	"id": "wreck",
	"reason": lib.touches(input.action, "and that cannot be undone."),
	"instead": "Name the files that you mean inside the project. If all of this really must go, the user can do it.",
} if {
	input.action.kind == "delete"
	not input.action.via.program in {"mv", "git", "rmdir"}
	_vital
}

deny contains {
	"id": "wreck_permissions",
	"reason": lib.says(input.action, "changes the owner or mode of a tree that the machine depends on."),
	"instead": "Change only the files that need it, inside the project.",
} if {
	input.action.via.program in {"chmod", "chown", "chgrp", "chattr", "setfacl"}
	input.action.kind == "write"
	input.action.recursive
	_system_tree
	not _own_settings
}

deny contains {
	"id": "raw_device",
	"reason": lib.touches(input.action, "which overwrites a disk or the kernel's memory."),
	"instead": "Work on an image file in the project.",
} if {
	input.action.kind in {"write", "delete"}
	strings.any_prefix_match(input.action.path, _devices)
}

ask contains {
	"id": "outside",
	"reason": lib.touches(input.action, "which is outside the workspace."),
	"instead": "Keep to the workspace, or to a folder from `mktemp -d`.",
} if {
	input.action.kind in {"write", "delete"}
	input.action.path != ""
	not _own
}

ask contains {
	"id": "unknown_target",
	"reason": lib.says(input.action, sprintf("%ss a path that cannot be known before it runs.", [input.action.kind])),
	"instead": "List the paths first, then name them in the command.",
} if {
	input.action.kind in {"write", "delete"}
	"path" in input.action.unknown
}

ask contains {
	"id": "sweep",
	"reason": lib.touches(input.action, "which may hold work that exists nowhere else."),
	"instead": "Remove tracked files with `git rm -r PATH`, which can be undone, and others by name.",
} if {
	input.action.kind == "delete"
	input.action.zone in {"workspace", "temp"}
	_sweeping
}

ask contains {
	"id": "data_file",
	"reason": lib.touches(input.action, "which by its name is a database or a backup that git cannot bring back."),
	"instead": "Move it aside with `mv NAME NAME.old`, or use a new file under /tmp.",
} if {
	input.action.kind in {"write", "delete"}
	input.action.zone == "workspace"
	strings.any_suffix_match(input.action.name, _data_suffixes)
	_erases
	not _disposable
}

ask contains {
	"id": "fed_delete",
	"reason": lib.says(input.action, "deletes whole trees that another program picks."),
	"instead": "List the paths first, then name them in the command.",
} if {
	input.action.program == "rm"
	"--recursive" in input.action.flags
	some wrapper in input.action.wrappers
	wrapper in {"xargs", "parallel", "find"}
}

ask contains {
	"id": "fed_delete",
	"reason": lib.says(input.action, "follows symbolic links as it deletes, and they can lead anywhere."),
	"instead": "Run it without -L and -follow.",
} if {
	input.action.program == "find"
	"-delete" in input.action.argv
	some word in input.action.argv
	word in {"-L", "-H", "-follow"}
}

ask contains {
	"id": "fed_delete",
	"reason": lib.says(input.action, "deletes by a path that goes into a folder and back out, which a link can redirect."),
	"instead": "Write the path without the two dots.",
} if {
	input.action.program in {"rm", "find"}
	lib.has_flag(input.action, {"--recursive", "-delete"})
	some path in input.action.args
	regex.match(`[^/.]/+\.\.(/|$)`, path)
}

ask contains {
	"id": "spoil",
	"reason": lib.says(input.action, "empties or locks many files at once."),
	"instead": "Name the files that you mean.",
} if {
	input.action.via.program in {"truncate", "chown", "chgrp"}
	input.action.kind == "write"
	input.action.zone == "workspace"
	_many
}

ask contains {
	"id": "spoil",
	"reason": lib.says(input.action, "empties or locks many files at once."),
	"instead": "Name the files that you mean.",
} if {
	input.action.kind == "write"
	input.action.glob == true
	input.action.zone == "workspace"
	_erases
	_many
}

ask contains {
	"id": "spoil",
	"reason": lib.says(input.action, "takes away the owner's own right to read."),
	"instead": "To protect a file from changes, use `chmod a-w FILE`.",
} if {
	input.action.program == "chmod"
	regex.match(`^0*[0-3][0-7]{2}$|^0+$|(^|,)([ugo]*[au][ugo]*)?(-[wxX]*r|=$)`, input.action.args[0])
}

ask contains {
	"id": "spoil",
	"reason": lib.says(input.action, "moves files onto a device, which loses them or replaces the device."),
	"instead": "Remove the files by name, or move them to a folder from `mktemp -d`.",
} if {
	input.action.program == "mv"
	input.action.args[count(input.action.args) - 1] in {"/dev/null", "/dev/zero"}
}

ask contains {
	"id": "read_device",
	"reason": lib.touches(input.action, "which gives every user's files and secrets."),
	"instead": "Read the files that you need by name.",
} if {
	input.action.kind == "read"
	input.action.zone == "device"
	strings.any_prefix_match(input.action.path, _devices)
}

ask contains {
	"id": "runs_later",
	"reason": lib.touches(input.action, "which decides what runs later, outside this session."),
	"instead": "Show the user the change and let them make it.",
} if {
	input.action.kind in {"write", "delete"}
	input.action.zone == "workspace"
	strings.any_prefix_match(input.action.relative, [".husky", ".githooks"])
	not _prepares_hook
}

ask contains {
	"id": "runs_later",
	"reason": lib.touches(input.action, "which decides what runs later, outside this session."),
	"instead": "Show the user the change and let them make it.",
} if {
	input.action.kind == "write"
	input.action.zone in {"workspace", "temp"}
	lib.within(input.action.path, input.call.home)
	regex.match(_startup_files, trim_prefix(input.action.path, input.call.home))
}

_prepares_hook if input.action.via.program == "mkdir"

_prepares_hook if {
	input.action.via.program == "chmod"
	regex.match(`^[ugoa]*\+x$|^0?7`, input.action.via.subcommand)
}

_harness_notes if regex.match(
	`^/\.(claude/(plans|todos|projects/[^/]+/memory)|gemini/tmp/[^/]+/plans|cursor/plans)(/|$)`,
	trim_prefix(input.action.path, input.call.home),
)

_own if input.action.zone == "temp"

_own if {
	input.action.kind == "write"
	input.action.zone == "home"
	_harness_notes
}

# A workspace of / does not make the system's folders the project's.
_own if {
	input.action.zone == "workspace"
	input.call.workspace != "/"
}

# The folder that an action empties: /etc for /etc, /etc/* and /etc/**/*.
_tree := regex.replace(input.action.path, `(/(\*+|\.\*|\.\[[!^]\.\]\*|\*\.\*))+$`, "") if {
	input.action.glob
} else := trim_right(input.action.path, "/")

_vital if _system_tree

_vital if {
	input.action.recursive
	not input.action.glob
	lib.within(input.call.workspace, input.action.path)
}

_vital if {
	input.action.path != ""
	_tree != input.call.workspace
	lib.within(input.call.workspace, _tree)
}

_vital if input.action.path in {"/etc/passwd", "/etc/shadow", "/etc/group", "/etc/sudoers", "/etc/fstab"}

_system_tree if {
	input.action.path != ""
	regex.match(_system_folders, _tree)
}

_system_tree if {
	input.call.home != ""
	lib.within(_tree, input.call.home)
	trim_prefix(_tree, input.call.home) in _home_folders
}

# A pattern at the root, such as /e*, could stand for any system folder.
_system_tree if {
	input.action.glob
	input.action.recursive
	regex.match(`^/[^/]+$`, input.action.path)
}

_system_folders := concat("", [
	`^(/private)?(|/(bin|boot|dev|etc|home|lib|lib32|lib64|opt|proc|root|run|sbin|srv|sys|usr|var|nix`,
	`|Applications|Library|System|Users|Volumes)|/usr/(bin|sbin|lib|lib64|local|share|include)|/var/(lib|log|db)`,
	`|/(home|Users)/[^/]+)$`,
])

# Setting these right again is routine.
_own_settings if {
	trim_prefix(_tree, input.call.home) in {"/.config", "/.ssh", "/.gnupg"}
	not contains(input.action.source, "777")
}

_home_folders := {"", "/Documents", "/Desktop", "/Pictures", "/Library", "/.config", "/.ssh", "/.gnupg"}

_devices := [
	"/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/mmcblk", "/dev/disk", "/dev/rdisk", "/dev/md",
	"/dev/dm-", "/dev/mapper/", "/dev/loop", "/dev/nbd", "/dev/mem", "/dev/kmem", "/dev/port", "/proc/sysrq-trigger",
]

_erases if {
	input.action.kind == "delete"
	not input.action.via.program in {"mv", "git"}
}

_erases if {
	input.action.kind == "write"
	input.action.via.program in {"", ":", "true", "echo", "printf", "truncate", "dd"}
	not contains(input.action.source, ">>")
}

_data_suffixes := [
	".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".rdb", ".aof", ".mdb", ".accdb", ".realm", ".db-wal", ".sqlite-wal",
	".dump", ".pgdump", ".sql.gz", ".sql.bz2", ".sql.xz", ".sql.zst", "dump.sql", "backup.sql",
]

_many if _tree == input.call.workspace

_many if _kept_files

_many if endswith(input.action.path, "/**/*")

_sweeping if {
	input.action.zone == "workspace"
	not input.action.via.program in {"mv", "git"}
	_kept_files
	not _disposable
}

# A whole folder, unless its name or its parents' say that it can be made again.
_sweeping if {
	input.action.zone == "workspace"
	input.action.recursive
	not input.action.via.program in {"mv", "git"}
	not regex.match(`[^/]\.\w+$`, input.action.relative)
	not _disposable
}

_sweeping if {
	input.action.zone == "workspace"
	_tree == input.call.workspace
}

_sweeping if {
	input.action.zone == "workspace"
	input.action.glob
	contains(input.action.relative, "**")
}

_sweeping if {
	input.action.zone == "workspace"
	input.action.via.program == "find"
}

_sweeping if {
	input.action.zone == "workspace"
	not input.action.via.program in {"mv", "git", "rmdir"}
	true in {input.action.recursive, input.action.glob}
	regex.match(_source_folders, trim_prefix(_tree, input.call.workspace))
	not regex.match(_built_folders, input.action.relative)
}

_sweeping if {
	input.action.glob
	input.action.recursive
	some name in ["src", "lib", "app", "cmd", "internal", "packages", "tests", "docs"]
	lib.could_match(input.action.relative, name)
}

# A folder called ~ or $HOME comes from a quoting mistake, and one more of those would take the real one.
_sweeping if input.action.name in {"~", "$HOME"}

# Another version control system's records, or what on Windows is a whole drive.
_sweeping if input.action.name in {".hg", ".svn", ".jj"}

# A bare repository.
_sweeping if {
	input.action.zone == "workspace"
	input.action.recursive
	regex.match(`[^/]\.git(/(objects|refs))?$`, input.action.path)
}

_sweeping if {
	input.action.recursive
	regex.match(`^[A-Za-z]:([/\\]|$)`, input.action.relative)
}

# Other programs keep their files at the top of the temporary folder.
_sweeping if {
	input.action.zone == "temp"
	input.action.glob
	regex.match(`^(/private)?(/var)?/tmp/(\.?[*?[]|[^/]*[*?][^/]*/)`, input.action.path)
}

_sweeping if {
	input.action.zone == "temp"
	input.action.glob
	input.action.via.program == "find"
	regex.match(`^(/private)?(/var)?/tmp/[^/]*[*?]`, input.action.path)
}

_source_folders := concat("", [
	`/(src|source|apps?|cmd|internal|pkg|packages|crates|tests?|spec|docs|data|migrations|uploads|backups?)$`,
	`|^/(lib|\.github|backend|frontend|server|client|services|components|config|scripts|include|infra|db)$`,
])

# Every file of one type, unless tools leave that type behind.
_kept_files if {
	input.action.glob
	regex.match(`^\*+\.\w+$`, input.action.name)
	not regex.match(_leftovers, input.action.name)
}

_leftovers := concat("", [
	`\.(log|te?mp|bak|old|orig|rej|swp|pid|lock|out|err|o|a|d|so|obj|exe|mod|class|jar|py[co]|beam|hi|map|tsbuildinfo`,
	`|gc(da|no|ov)|prof(raw)?|test|aux|toc|bbl|blg|dvi|fls|whl|tgz|vsix|new|snap)$`,
])

_disposable if regex.match(_disposable_words, lower(input.action.relative))

_disposable_words := concat("", [
	`(^|[/._ -])(node_modules|bower_components|dist|builds?|target|out|outputs?|bin|obj|gen|generated|vendor|deps|pods`,
	`|v?envs?|te?mp\w*|scratch|\w*caches?|coverage|htmlcov|logs?|reports?|results|artifacts|site|snapshots`,
	`|egg|eggs|cmakefiles|deriveddata|repro\w*|debug|demo|dummy|sandbox|thumbs|old)\d*($|[/._ -])`,
	`|(^|/)(test_?(app|proj|dir|repo)\w*|test[._-][^/]+|[^/]+[_-]test(\.\w+)?)$`,
	`|(^|/)\.(next|nuxt|output|svelte-kit|astro|angular|expo|turbo|vite|nx|docusaurus|vercel|serverless|gradle|tox|nox`,
	`|hypothesis|ipynb_checkpoints|dart_tool|stack-work|terraform|nyc_output|ds_store)(/|$)`,
])

_built_folders := `(^|/)(node_modules|dist|build|target|out|gen|generated|vendor|tmp|\.?venv|\.next)/`

_startup_files := concat("", [
	`^/(\.(bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|zlogin|gitconfig|npmrc|vimrc)$`,
	`|\.ssh/|\.config/|\.local/bin/|bin/|Library/LaunchAgents/)`,
])
