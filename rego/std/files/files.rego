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

_startup_files := concat("", [
	`^/(\.(bashrc|bash_profile|bash_login|profile|zshrc|zshenv|zprofile|zlogin|gitconfig|npmrc|vimrc)$`,
	`|\.ssh/|\.config/|\.local/bin/|bin/|Library/LaunchAgents/)`,
])
