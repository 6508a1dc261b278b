# METADATA
# title: Build
# description: Building, testing and running the project. The careful preset asks about all of it.
package sayso.std.build

import data.sayso.std.lib

allow contains {"id": "tool"} if {
	input.action.class in {"build", "task", "run"}
	input.action.understood
}

allow contains {"id": "project_program"} if {
	input.action.program_zone in {"workspace", "temp"}
	input.action.command == ""
}

ask contains {
	"id": "careful",
	"reason": lib.says(input.action, "runs project code, and the careful preset has a person look first."),
} if {
	input.settings.preset == "careful"
	input.action.kind == "exec"
	_project_code
}

ask contains {
	"id": "outside_script",
	"reason": lib.says(input.action, "runs a script from outside the workspace."),
	"instead": "Use a script in the project, or show the user what this one does.",
} if {
	input.action.script_zone in {"home", "other", "device"}
	not endswith(input.action.script, "/bin/activate")
	not strings.any_suffix_match(input.action.script, _shell_setup)
}

ask contains {
	"id": "unknown_script",
	"reason": lib.says(input.action, "runs a script whose path cannot be known beforehand."),
	"instead": "Write the script's path out.",
} if {
	"script" in input.action.unknown
}

ask contains {
	"id": "risky_task",
	"reason": lib.says(input.action, sprintf("goes by the name %s, so it may deploy, install or drop data.", [name])),
	"instead": "Run only the build and test steps, and leave this one to the user or the pipeline.",
} if {
	input.action.class in {"task", "run", ""}
	input.action.kind == "exec"
	some name in _task_names
	regex.match(_risky_name, name)
	not regex.match(_plain_name, name)
	not [input.action.command, name] == ["mvn", "install"] # into the local cache
}

_project_code if input.action.class in {"build", "task", "run", "inline", "restore"}

_project_code if input.action.program_zone in {"workspace", "temp"}

_shell_setup := ["/.bashrc", "/.bash_profile", "/.zshrc", "/.profile", "/.cargo/env", "/nvm.sh", "/conda.sh", "/sdkman-init.sh"]

_task_names contains name if {
	input.action.class == "task"
	some name in input.action.args
	not contains(name, "=")
	not contains(name, "/")
}

_task_names contains regex.replace(path, `^.*/`, "") if {
	some path in [input.action.script, _project_program]
	path != ""
}

# The command that a script is given: manage.py flush, artisan migrate:fresh, ./ops.sh deploy.
_task_names contains name if {
	input.action.class != "task"
	some path in [input.action.script, _project_program]
	path != ""
	some name in array.slice(input.action.operands, 0, 2)
	regex.match(`^[\w:-]+$`, name)
}

default _project_program := ""

_project_program := input.action.program if input.action.program_zone in {"workspace", "temp"}

_risky_name := concat("", [
	`(^|[:_.-])(deploy|publish|release|upload|push|ship|promote|rollback|destroy|teardown|nuke|wipe|purge|drop|flush`,
	`|provision|uninstall)($|[:_.A-Z-])|^(install|migrate|apply|submit)(\.sh)?$|(db|database|ecto)[:_.-](reset|migrate|seed)`,
	`|^(migrate|migration)[:_-](fresh|reset|refresh|run|revert|up|down|prod)|reset[:_-](db|database)|(tf|terraform)[:_-]apply`,
])

_plain_name := concat("", [
	`^(test|build|lint|check|verify|validate|repro|debug|fix|assemble|compile)|[._-](test|spec)s?(\.\w+)?$`,
	`|[:_-](check|notes|dry|dry-run|build|plan)$|^publishToMavenLocal$`,
])
