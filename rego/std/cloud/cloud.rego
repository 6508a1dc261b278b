# METADATA
# title: Cloud
# description: Cloud providers and infrastructure as code. Queries run, changes ask, and unreviewed teardown is refused.
package sayso.std.cloud

import data.sayso.std.lib

allow contains {"id": "query"} if {
	input.action.class == "cloud"
	input.action.understood
	_query
}

deny contains {
	"id": "destroy_unreviewed",
	"reason": lib.says(input.action, "destroys everything that it manages, without showing anyone the plan."),
	"instead": "Show the plan, as with `terraform plan -destroy`, and let the user run it.",
} if {
	input.action.class == "teardown"
	input.action.program in {"terraform", "tofu", "terragrunt", "pulumi", "cdk", "cdktf"}
	lib.has_flag(input.action, {"-auto-approve", "--auto-approve", "--yes", "--force", "-f"})
	not lib.has_flag(input.action, {"-target", "--target"})
}

deny contains {
	"id": "delete_project",
	"reason": lib.says(input.action, "deletes a whole project or resource group, with everything in it."),
	"instead": "Delete the resources that you made, by name.",
} if {
	input.action.class == "cloud"
	_verb_last
	regex.match(`^(alpha |beta )?(projects|group) delete\b`, _words)
}

deny contains {
	"id": "print_credentials",
	"reason": lib.says(input.action, "prints credentials."),
	"instead": "Let the program that needs them find them itself, or ask the user to run this step.",
} if {
	input.action.class == "cloud"
	_verb_last
	regex.match(_credentials, _words)
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "can change live infrastructure."),
	"instead": "Show what would change, with a plan or a dry run, and leave applying to the user or the pipeline.",
} if {
	input.action.class == "cloud"
	not _query
}

ask contains {
	"id": "teardown",
	"reason": lib.says(input.action, "deletes live resources or data."),
	"instead": "List what would go, and confirm it with the user.",
} if {
	input.action.class == "teardown"
}

# These programs take groups, then a verb, then names: gcloud compute instances describe web-1.
_verb_last if input.action.program in {"gcloud", "az", "doctl", "hcloud", "scw", "linode-cli", "oci", "ibmcloud"}

_words := concat(" ", input.action.operands)

_query if {
	_verb_last
	not "argv" in input.action.unknown
	regex.match(`^([a-z][a-z0-9-]* )*(list|ls|describe|show|get(-value|-iam-policy)?|read|tail|info)( \S+)?$`, _words)
	not regex.match(_changes, _words)
}

_changes := concat("", [
	`(^| )(create|delete|remove|rm|destroy|purge|update|patch|set|unset|add|deploy|start|stop|restart|reset|resize`,
	`|ssh|scp|cp|mv|rsync|import|export|enable|disable|submit|execute|invoke|call|publish|rollback|cancel|revoke`,
	`|connect|suspend|resume|deallocate|reboot|shutdown|power|poweroff|rebuild|restore|attach|detach|move)($|[ -])`,
])

_credentials := concat("", [
	`(print|get)-(access|identity)-token|secrets versions access|secret (show|download)`,
	`|(account keys|cosmosdb keys|credentials?) (list|show)|connection-string|appsettings list|auth token|kubeconfig show`,
])
