# METADATA
# title: Containers
# description: Building images and running the project's Compose services count as building. Other containers ask.
package sayso.std.containers

import data.sayso.std.lib

deny contains {
	"id": "mount_host",
	"reason": lib.says(input.action, sprintf("gives a container %s, where no rule can see what it does.", [path])),
	"instead": "Mount only the project's folder.",
} if {
	input.action.class == "container"
	some flag in ["--volume", "--mount"]
	some mount in lib.flag_values(input.action, flag)
	path := regex.replace(mount, `^.*\b(?:source|src)=([^,]*).*$|:.*$`, "$1")
	_sensitive(path)
}

ask contains {
	"id": "host_access",
	"reason": lib.says(input.action, "gives a container as much power as root has on this machine."),
	"instead": "Run it without --privileged, the host's process list or the Docker socket.",
} if {
	input.action.class == "container"
	some word in input.action.argv
	regex.match(`^--privileged|^(--pid=)?host$|(docker|podman|containerd)\.sock|SYS_ADMIN`, word)
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "starts or changes containers or images that may not be this project's."),
	"instead": "If the project has a Compose file, use it, as in `docker compose up -d`.",
} if {
	input.action.class == "container"
}

_sensitive(path) if path in {"/", "/etc", "/root", "/home", "/Users"}

_sensitive(path) if {
	input.call.home != ""
	trim_prefix(trim_right(path, "/"), input.call.home) in {"", "/.ssh", "/.gnupg"}
	startswith(path, input.call.home)
}
