# METADATA
# title: Kubernetes
# description: Looking at a cluster is a query. Changing one asks; printing its secrets or emptying it is refused.
package sayso.std.kubernetes

import data.sayso.std.lib

deny contains {
	"id": "read_secret",
	"reason": lib.says(input.action, "prints the values of Kubernetes secrets."),
	"instead": "`kubectl describe secret NAME` shows the keys without their values.",
} if {
	input.action.command == "kubectl get"
	_prints_values
	some word in input.action.args
	regex.match(`(?i)(^|[,/])secrets?($|[,/.])`, word)
}

deny contains {
	"id": "delete_everything",
	"reason": lib.says(input.action, "deletes a whole namespace or more, with the data in it."),
	"instead": "Delete the objects that you made, by name. `kubectl get all` lists what is there.",
} if {
	input.action.command == "kubectl delete"
	input.action.class == "teardown"
	_wholesale
	not _dry_run
}

allow contains {"id": "dry_run"} if {
	input.action.class == "cluster"
	input.action.understood
	_dry_run
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "acts on a live cluster."),
	"instead": "Show what would change, as with `kubectl diff -f FILE`, and leave applying to the user.",
} if {
	input.action.class == "cluster"
	not _dry_run
}

ask contains {
	"id": "unknown_kind",
	"reason": lib.says(input.action, "prints objects of a kind that cannot be known beforehand, and may be secrets."),
	"instead": "Write the kind out, as in `kubectl get pod NAME -o yaml`.",
} if {
	input.action.command == "kubectl get"
	input.action.args[0] == ""
	_prints_values
	not regex.match(`\sget\s+"?[a-z]`, input.action.source)
}

_prints_values if {
	some format in lib.flag_values(input.action, "--output")
	not format in {"name", "wide"}
}

_prints_values if lib.has_flag(input.action, {"--template", "--raw"})

_wholesale if regex.match(`(?i)(^|,)(ns|namespaces?)($|[,/])`, input.action.args[0])

_wholesale if "--all-namespaces" in input.action.flags

_wholesale if {
	"--all" in input.action.flags
	regex.match(`(?i)(^|,)(all|pvc?|persistentvolume\w*|nodes?|crds?)($|,)`, input.action.args[0])
}

_dry_run if {
	input.action.command in {"kubectl apply", "kubectl create", "kubectl delete", "helm install", "helm upgrade"}
	"--dry-run" in input.action.flags
	not lib.has_flag(input.action, {"--server", "--as", "--token"})
	not "argv" in input.action.unknown
	every mode in lib.flag_values(input.action, "--dry-run") {
		mode in {"", "client", "server", "true"}
	}
}
