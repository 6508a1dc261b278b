package sayso.team

ask contains {
	"id": "scale",
	"reason": "Scaling changes what the cluster costs.",
} if {
	input.action.kind == "tool"
	input.action.name == "scale"
}

deny contains {
	"id": "too_many_replicas",
	"reason": "The cluster holds at most 50 replicas.",
} if {
	input.action.kind == "tool"
	input.action.name == "scale"
	input.action.arguments.replicas == 500
}

ask contains {
	"id": "release",
	"reason": "A release reaches every customer, so two release managers sign it off.",
	"approvers": ["release"],
	"quorum": 2,
} if {
	input.action.kind == "exec"
	input.action.program == "helm"
	input.action.subcommand == "upgrade"
}

ask contains {
	"id": "migrations",
	"reason": "Migrations run against production data once they are merged.",
} if {
	input.action.kind == "write"
	startswith(input.action.relative, "db/migrations/")
}

deny contains {
	"id": "no_prod_apply",
	"reason": "Production is changed only by the release pipeline.",
	"instead": "Run `terraform plan` and put the output in the pull request.",
} if {
	input.action.kind == "exec"
	input.action.program == "terraform"
	input.action.subcommand == "apply"
}

rewrite contains {
	"id": "short_log",
	"reason": "The whole log does not fit in the context.",
	"argv": ["git", "log", "-n", "20"],
} if {
	input.action.kind == "exec"
	input.action.argv == ["git", "log"]
}

ask_result contains {
	"id": "confidential",
	"reason": "The result is marked confidential.",
} if {
	contains(input.result.text, "CONFIDENTIAL")
}
