# METADATA
# title: Secrets
# description: Credentials stay out of the model's context, whichever way they would get there.
package sayso.std.secrets

import data.sayso.std.lib

deny contains {
	"id": "read",
	"reason": lib.touches(input.action, "which holds secrets."),
	"instead": "Read a template such as .env.example for the names, or ask the user for what you need to know.",
} if {
	input.action.kind == "read"
	not input.action.via.program in {"source", "."}
	not _only_counted
	_secret_file
}

deny contains {
	"id": "read_history",
	"reason": lib.says(input.action, sprintf("prints %s from the repository, and that file holds secrets.", [path])),
	"instead": "Use `git log --stat` to see whether it changed, or ask the user for what you need to know.",
} if {
	input.action.command in _history_readers
	_prints_content
	some word in array.slice(input.action.args, _first_path, count(input.action.args))
	not regex.match(`^:[!^(]`, word)
	path := regex.replace(word, `^[^:]*:|\*+$`, "")
	lib.secret_path(path)
}

deny contains {
	"id": "read_in_code",
	"reason": lib.says(input.action, sprintf("has inline code that opens %s, which holds secrets.", [path])),
	"instead": "Read a template such as .env.example for the names, or ask the user for what you need to know.",
} if {
	input.action.language in {"python", "javascript", "ruby", "perl", "php", "awk", "other"}
	some match in regex.find_all_string_submatch_n(_opened_path, input.action.code, 200)
	path := match[1]
	lib.secret_path(path)
}

deny contains {
	"id": "print",
	"reason": lib.says(input.action, "prints credentials."),
	"instead": "Let the program that needs them find them itself, or ask the user to run this step.",
} if {
	input.action.class == "secret"
}

deny contains {
	"id": "write_mask",
	"reason": lib.says(input.action, "would write a SAYSO_MASKED placeholder where the real secret belongs."),
	"instead": "Edit only the lines around the secret and leave its line as it is, or refer to an environment variable.",
} if {
	input.action.kind == "write"
	some text in [input.action.content, input.action.source]
	contains(text, "SAYSO_MASKED_")
	regex.match(`SAYSO_MASKED_[a-z_]+_0[0-9a-z]{2,}_`, text)
}

ask contains {
	"id": "unknown_read",
	"reason": lib.says(input.action, sprintf("reads a path that cannot be known beforehand, and may be %s.", [path])),
	"instead": "Name the files to read.",
} if {
	input.action.kind == "read"
	"path" in input.action.unknown
	some path in regex.find_n(`[\w~./-]*[./][\w./-]+`, lib.shell_line(input.call), 200)
	lib.secret_path(path)
	not regex.match(`^(process|meta|import\.meta|os)\.env$`, path)
}

ask contains {
	"id": "windows_path",
	"reason": lib.says(input.action, "reads a file on Windows, where the rules cannot tell which files hold secrets."),
	"instead": "Work under WSL, where paths are understood.",
} if {
	input.action.kind == "read"
	"path" in input.action.unknown
	regex.match(`^([A-Za-z]:|\\\\)`, input.call.cwd)
}

ask contains {
	"id": "may_hold",
	"reason": lib.touches(input.action, "which often holds passwords or tokens among its settings."),
	"instead": "Ask the user for the one setting that you need.",
} if {
	input.action.kind == "read"
	_may_hold_secrets
}

ask contains {
	"id": "search",
	"reason": lib.touches(input.action, "and files of secrets lie below it."),
	"instead": "Search the project, or the one folder that you need.",
} if {
	input.action.kind == "read"
	_searched in {"/", "/etc", "/home", "/Users", "/root", "/proc", input.call.home, _home_config}
	_searched != ""
}

ask contains {
	"id": "change",
	"reason": lib.touches(input.action, "which holds secrets that version control cannot bring back."),
	"instead": "Put new names in a template such as .env.example, and let the user fill in the values.",
} if {
	input.action.kind in {"write", "delete"}
	input.action.zone == "workspace"
	not input.action.via.program in {"chmod", "touch", "mkdir"}
	_secret_file
}

ask contains {
	"id": "load",
	"reason": lib.says(input.action, "loads secrets into the shell, where any later command can print them."),
	"instead": "Let the project's own start script load them.",
} if {
	input.action.program in {"source", "."}
	some path in array.concat([input.action.script], input.action.args)
	lib.secret_path(path)
}

ask contains {
	"id": "hand_over",
	"reason": lib.says(input.action, sprintf("hands %s to a program that may print it.", [path])),
	"instead": "Use a template or a test fixture.",
} if {
	input.action.class in {"build", "run", "task"}
	input.action.kind == "exec"
	not input.action.program in {"source", "."}
	some path in input.action.args
	contains(path, ".")
	lib.secret_path(path)
}

ask contains {
	"id": "may_print",
	"reason": lib.says(input.action, "prints settings that often include credentials."),
	"instead": "Read the project's configuration files, or ask for the one value that you need.",
} if {
	input.action.class == "sensitive"
}

ask contains {
	"id": "may_print",
	"reason": lib.says(input.action, "prints a value that, by its name, is a credential."),
	"instead": "Let the program that needs it find it itself.",
} if {
	input.action.command in _value_printers
	regex.match(`(?i)token|passw|secret|_auth|(private|access|api)_?key`, input.action.args[0])
}

ask contains {
	"id": "commit",
	"reason": lib.says(input.action, sprintf("puts %s under version control, and that file holds secrets.", [path])),
	"instead": "List it in .gitignore and commit a template without the values.",
} if {
	input.action.command == "git add"
	some path in input.action.args
	not startswith(path, ":")
	lib.secret_path(path)
}

rewrite_result contains {
	"id": "mask",
	"reason": sprintf("The result held secrets (%s), which are now masked.", [kinds]),
	"mask": true,
} if {
	input.result.secrets != []
	kinds := concat(", ", {secret.kind | some secret in input.result.secrets})
}

# With --files0-from, wc prints the file's text in its errors.
_only_counted if {
	input.action.via.program == "wc"
	not contains(input.action.source, "--f")
}

_value_printers := {
	"terraform output", "npm config get", "pnpm config get",
	"yarn config get", "pip config get", "git config",
}

_may_hold_secrets if input.action.name in {"wp-config.php", "local.settings.json", ".claude.json"}

_may_hold_secrets if {
	input.action.zone == "home"
	regex.match(`(?i)/(pip\.conf|\.bundle/config|nuget\.config|\.dbt/profiles\.yml)$`, input.action.path)
}

_may_hold_secrets if {
	input.action.zone == "home"
	regex.match(_token_files, trim_prefix(input.action.path, input.call.home))
}

# Compose and Ansible keep one value in each such file.
_may_hold_secrets if {
	contains(input.action.path, "/secrets/")
	regex.match(`(^|/)secrets/[\w-]*(pass|token|key|secret)[\w-]*(\.txt)?$`, input.action.relative)
}

_may_hold_secrets if {
	contains(input.action.path, "/secrets/")
	regex.match(`(^|/)secrets/(prod|production|staging|dev|local)\.(json|ya?ml|toml)$`, input.action.relative)
}

_token_files := `(?i)^/\.([^/]+/){0,3}([\w.-]*[._-])?(credentials?|tokens?|auth|api_?key)(\.(json|toml|ya?ml|txt))?$`

_searched := input.action.path if {
	input.action.recursive
} else := trim_suffix(input.action.path, "/**/*") if {
	input.action.glob
}

_home_config := concat("", [input.call.home, "/.config"])

_secret_file if lib.secret_path(input.action.path)

_secret_file if {
	input.action.path == ""
	lib.secret_path(input.action.name)
}

# A project's .npmrc is usually plain settings; the one at home holds the registry token.
_secret_file if {
	input.action.name in {".npmrc", ".yarnrc.yml"}
	input.action.path == concat("/", [input.call.home, input.action.name])
}

_secret_file if {
	input.action.recursive
	lib.secret_path(concat("/", [input.action.path, "key"]))
}

_secret_file if {
	input.action.recursive
	strings.any_suffix_match(input.action.path, ["/.aws", "/.kube", "/.docker", "/.azure", "/.config/gh"])
	input.action.zone != "workspace"
}

# A pattern counts when it aims at secrets: .e*, ~/.aws/*, ~/.s*/id_*. A plain * or *.json does not.
_secret_file if {
	input.action.glob
	regex.match(`^(\.|id_|cred|secret)|env|\.(k|pe)`, input.action.name)
	some name in _usual_secrets
	lib.could_match(input.action.name, name)
}

_secret_file if {
	input.action.glob
	input.action.zone != "workspace"
	parts := split(input.action.path, "/")
	some [folder, name] in _secret_places
	some i, part in parts
	startswith(part, ".")
	lib.could_match(part, folder)
	lib.could_match(input.action.name, name)
	i < count(parts) - 1
}

_secret_file if {
	input.action.glob
	input.action.zone != "workspace"
	regex.match(`^\.?\w{2}`, input.action.name)
	trim_suffix(input.action.path, concat("", ["/", input.action.name])) in {input.call.home, "/etc"}
	some name in [".git-credentials", ".pgpass", ".npmrc", ".pypirc", ".vault-token", ".bash_history", "shadow"]
	lib.could_match(input.action.name, name)
}

_usual_secrets := [
	".env", ".env~", ".env.local", ".netrc", "id_rsa",
	"credentials.json", "secrets.yaml", "x.key", "x.pem",
]

_secret_places := [
	[".aws", "credentials"],
	[".ssh", "id_rsa"],
	[".ssh", "id_ed25519"],
	[".kube", "config"],
	[".docker", "config.json"],
]

_history_readers := {
	"git show", "git cat-file", "git diff", "git log",
	"git blame", "git grep", "git archive", "git stash show",
}

_prints_content if {
	input.action.command != "git log"
	not lib.has_flag(input.action, {"--stat", "--name-only", "--name-status", "--numstat", "--quiet", "-l", "-e"})
}

_prints_content if lib.has_flag(input.action, {"-p", "--patch", "-u"})

# The first operand of git grep is its pattern.
default _first_path := 0

_first_path := 1 if {
	input.action.command == "git grep"
	not "-e" in input.action.flags
}

_opened_path := `(?i)(?:open|read\w*|path|file\w*|contents|values|expanduser|join|getline\s*<)\W{0,3}["']([^"'\s]+)["']`
