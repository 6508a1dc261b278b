package sayso.std.files

import data.sayso.std.lib

# The workspace may be edited freely, but these lose much at once, or something that no build makes again.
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
	not input.action.via.program in {"mv", "git", "rmdir"}
	_whole_folder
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
	input.action.glob
	input.action.recursive
	some name in ["src", "lib", "app", "cmd", "internal", "packages", "tests", "docs"]
	lib.could_match(input.action.relative, name)
}

# A folder called ~ or $HOME comes from a quoting mistake, and one more of those would take the real one.
_sweeping if input.action.name in {"~", "$HOME"}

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

_disposable if regex.match(_generated, lower(input.action.relative))

# Among source code these words name features: src/reports, cmd/debug.
_disposable if {
	regex.match(_scratch, lower(input.action.relative))
	not regex.match(`^(src|lib|app|cmd|internal|pkg|content)/`, input.action.relative)
}

_generated := concat("", [
	`(^|[/._ -])(node_modules|bower_components|dist|build|target|obj|gen|generated|vendor|pods|venvs?|te?mp\d*`,
	`|(py|parcel|eslint)cache|htmlcov|eggs?|cmakefiles|deriveddata)($|[/._ -])|[._]\w*cache($|/)`,
	`|(^|/)\.(next|nuxt|output|svelte-kit|astro|angular|expo|turbo|vite|nx|docusaurus|vercel|serverless|gradle|tox|nox`,
	`|hypothesis|ipynb_checkpoints|dart_tool|stack-work|terraform|nyc_output|ds_store)(/|$)`,
])

_scratch := concat("", [
	`(^|[/._ -])(out|outputs?|bin|deps|envs?|scratch|caches?|coverage|logs?|reports?|results|artifacts|site|snapshots`,
	`|repro|reproduce|reproduction|debug|demo|dummy|sandbox|thumbs|old)\d*($|[/._ -])`,
	`|(^|/)(test_?(app|proj|dir|repo)\w*|test[._-][^/]+|[^/]+[_-]test(\.\w+)?)$`,
])

_whole_folder if input.action.name == "*"

# rm -rf is also typed for single files, which have an extension.
_whole_folder if {
	input.action.recursive
	not regex.match(`.\.[A-Za-z]\w*$`, input.action.name)
}

_whole_folder if {
	input.action.recursive
	regex.match(`\.(com|org|net|io|dev|d|xcodeproj|xcassets|git)$`, input.action.name)
}
