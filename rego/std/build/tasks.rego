package sayso.std.build

import data.sayso.std.lib

# What a task or a script does cannot be seen, but its name usually tells.
ask contains {
	"id": "risky_task",
	"reason": lib.says(input.action, sprintf("runs %s, which by its name may deploy, install or change data.", [name])),
	"instead": "Run only the build and test steps, and leave this one to the user or the pipeline.",
} if {
	input.action.class in {"task", "run", ""}
	input.action.kind == "exec"
	some name in _task_names
	_risky(name)
	[input.action.command, name] != ["mvn", "install"] # into the local cache
}

ask contains {
	"id": "risky_task",
	"reason": lib.says(input.action, "runs a task whose name cannot be known beforehand."),
	"instead": "Write the task's name out.",
} if {
	input.action.class == "task"
	input.action.args == [""]
	not contains(input.action.source, "=")
}

ask contains {
	"id": "prints_settings",
	"reason": lib.says(input.action, "prints settings that often include credentials."),
	"instead": "Read the project's configuration files, or ask for the one value that you need.",
} if {
	input.action.class in {"task", "run"}
	some name in _task_names
	name in {"env", "diffsettings", "config:show", "debug:dotenv", "secrets:list", "help:effective-settings"}
}

# These take one task. The words after it are its arguments.
_one_task if {
	input.action.program in {"npm", "pnpm", "yarn", "bun", "deno", "composer", "poetry", "pipenv"}
	input.action.command != "yarn workspaces"
}

_task_names contains _base(input.action.args[0]) if {
	input.action.class == "task"
	_one_task
}

# A task that stands for a program: npm run cdk -- deploy.
_task_names contains name if {
	input.action.class == "task"
	_one_task
	not _plain(_base(input.action.args[0]))
	name := input.action.args[1]
	regex.match(`^\w[\w:-]*$`, name)
}

_task_names contains name if {
	input.action.class == "task"
	not _one_task
	some name in input.action.args
	not contains(name, "=")
	not contains(trim_prefix(name, "//"), "/")
}

# cargo run --bin migrate -- reset
_task_names contains name if {
	input.action.command == "cargo run"
	some name in array.slice(input.action.args, 0, 2)
	regex.match(`^\w[\w-]*$`, name)
}

# A script that is pointed at production.
_task_names contains "production" if {
	_script_name
	not _plain(_script_name)
	regex.match(` --(prod(uction)?|(env|environment|stage)[ =]prod(uction)?)( |$)`, concat(" ", input.action.argv))
}

# just db reset, electron-builder --publish always
_task_names contains concat(":", array.slice(input.action.args, 0, 2)) if {
	input.action.class == "task"
	input.action.args[0] == "db"
}

_task_names contains flag if {
	input.action.class == "task"
	some flag in input.action.flags
	startswith(flag, "--publish")
}

# Clojure's aliases: clj -T:deploy.
_task_names contains name if {
	input.action.command == "clojure"
	some names in input.action.values
	some name in names
}

_task_names contains _base(input.action.args[0]) if input.action.command == "go run"

_task_names contains input.action.args[0] if {
	input.action.command == "python"
	"-m" in input.action.flags
}

_task_names contains _script_name

# The command that a script is given: manage.py flush, artisan migrate:fresh, ./ops.sh --env staging teardown.
# It is among the first words, or else the first that is no option's value.
_task_names contains name if {
	input.action.class != "task"
	not _plain(_script_name)
	_script_name
	plain := [i |
		some i, word in input.action.argv
		i > 0
		not startswith(input.action.argv[i - 1], "-")
		regex.match(`^\w[\w:-]*$`, word)
	]
	some at in plain
	at <= max([3, plain[0]])
	name := input.action.argv[at]
}

_script_name := _base(input.action.script) if {
	input.action.script != ""
} else := input.action.program if {
	input.action.program_zone in {"workspace", "temp"}
}

_base(path) := parts[count(parts) - 1] if parts := split(path, "/")

_risky(name) if {
	_risky_words(_dashed(name))
	not _plain(name)
}

_dashed(name) := name if {
	lower(name) == name
} else := lower(regex.replace(name, `([a-z])([A-Z])`, "$1-$2"))

_risky_words(name) if {
	some word in split(replace(replace(replace(name, ":", "-"), "_", "-"), ".", "-"), "-")
	word in {
		"deploy", "publish", "release", "upload", "push", "ship", "promote", "rollback", "provision", "uninstall",
		"destroy", "teardown", "nuke", "wipe", "purge", "drop", "flush", "downgrade", "truncate",
		"delete", "reset", "seed", "migrate", "prod", "production", "checkin", "resetdb", "dropdb",
		"rotate", "revoke", "erase",
	}
}

_risky_words(name) if name in {
	"install", "install.sh", "upgrade", "apply", "submit", "shell", "dbshell", "tinker", "exec:exec", "jib:build",
	"loaddata", "changepassword", "createsuperuser", "key:generate", "queue:clear",
}

_risky_words(name) if regex.match(_data_task, name)

# Gradle's task that pushes an image, in any project.
_risky_words(name) if endswith(concat("", [":", name]), ":jib")

_data_task := concat("", [
	`(db|database|ecto|prisma|flyway|liquibase|schema|fixtures)[:_.-](setup|load|clea[nr]|update|restore|fresh)`,
	`|(clea[nr](up)?|restore|remove|prune|empty)[:_-](all[:_-])?(db|data|volumes|backups|users|accounts|tables|bucket|s3)`,
	`|^migration[:_-](fresh|refresh|run|revert|up|down)`,
	`|(tf|terraform|infra|k8s|kube|helm)[:_-](apply|up|down|install)`,
])

_plain(name) if strings.any_prefix_match(trim_left(name, ":"), [
	"test", "build", "lint", "check", "verify", "validate",
	"repro", "debug", "fix", "compile", "publishToMavenLocal",
])

_plain(name) if regex.match(`^(start|serve|dev|preview|bundle)[:_-]prod(uction)?$|^migrate:(make|create)$`, name)

_plain(name) if regex.match(`[._-](test|spec|fixture)s?(\.\w+)?$|[:_-](check|notes|dry|dry-run|plan|status)$`, name)

# Gradle's variants: assembleRelease, :app:testReleaseUnitTest.
_plain(name) if regex.match(`(^|:)(assemble|bundle|test|lint|compile|build)[A-Z]`, name)
