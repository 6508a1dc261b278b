# METADATA
# title: Packages
# description: What a lock file pins may be installed. New dependencies and publishing ask.
package sayso.std.packages

import data.sayso.std.lib

allow contains {"id": "restore"} if {
	input.action.class == "restore"
	input.action.understood
}

ask contains {
	"id": "resolve",
	"reason": lib.says(input.action, "installs whatever the manifest lists now, which can include new dependencies."),
	"instead": object.get(_pinned_instead, input.action.program, "Use what is installed, if that is enough."),
} if {
	input.action.kind == "exec"
	input.action.class == "resolve"
}

ask contains {
	"id": "resolve",
	"reason": lib.says(input.action, "installs whatever the manifest lists now, which can include new dependencies."),
	"instead": _pinned_instead.yarn,
} if {
	input.action.command == "yarn"
	input.action.class == "task"
	input.action.args == []
}

ask contains {
	"id": "install",
	"reason": lib.says(input.action, "changes which third-party code is installed."),
	"instead": "Use what the project already has, or tell the user which dependency you need and why.",
} if {
	input.action.class == "install"
}

ask contains {
	"id": "run_remote",
	"reason": lib.says(input.action, "downloads third-party code and runs it."),
	"instead": "Use a tool that the project already depends on.",
} if {
	input.action.command in {"go run", "deno run", "deno serve", "bun", "bun run"}
	regex.match(`^[^./][^@]*@|^(https?|npm|jsr):`, input.action.args[0])
}

ask contains {
	"id": "run_remote",
	"reason": lib.says(input.action, "downloads third-party code and runs it."),
	"instead": "Use a tool that the project already depends on.",
} if {
	strings.any_prefix_match(input.action.program_path, ["http://", "https://", "git+", "github:", "npm:"])
}

# To npx, @scope/name and owner/repository are packages, though they look like paths in the project.
ask contains {
	"id": "run_remote",
	"reason": lib.says(input.action, "may download third-party code and run it."),
	"instead": "Call a tool that the project already depends on, by the name of its program.",
} if {
	input.action.program_zone == "workspace"
	regex.match(`^[@\w][^/]*/[^/]+$`, input.action.program_path)
	some wrapper in input.action.wrappers
	wrapper in {"npx", "pnpx", "bunx", "npm", "bun"}
}

ask contains {
	"id": "publish",
	"reason": lib.says(input.action, "publishes something, which is hard to take back."),
	"instead": "Build and check it here, and leave publishing to the user or the release pipeline.",
} if {
	input.action.class == "publish"
	not _git_push
}

ask contains {
	"id": "publish",
	"reason": lib.says(input.action, "pushes the image to a registry, which is hard to take back."),
	"instead": "Build and check it here, and leave publishing to the user or the release pipeline.",
} if {
	input.action.program in {"docker", "podman", "nerdctl", "finch"}
	some output in lib.flag_values(input.action, "--output")
	regex.match(`\btype=registry\b|\bpush=(true|1)\b`, output)
}

_git_push if input.action.command == "git push"

_pinned_instead := {
	"npm": "`npm ci` installs what the lock file pins.",
	"pnpm": "`pnpm install --frozen-lockfile` installs what the lock file pins.",
	"yarn": "`yarn install --frozen-lockfile` installs what the lock file pins.",
	"bun": "`bun install --frozen-lockfile` installs what the lock file pins.",
	"deno": "`deno install --frozen` installs what the lock file pins.",
	"uv": "`uv sync --locked` installs what the lock file pins.",
	"bundle": "`bundle install --frozen` installs what the lock file pins.",
}
