# METADATA
# title: Network
# description: Loopback requests and read-only queries run. Anything else that leaves the machine asks.
package sayso.std.network

import data.sayso.std.lib

allow contains {"id": "loopback"} if {
	input.action.kind == "fetch"
	input.action.loopback
}

allow contains {"id": "query"} if {
	input.action.class == "query"
	input.action.understood
}

deny contains {
	"id": "metadata",
	"reason": lib.says(input.action, "asks the cloud's metadata service, which hands out this machine's credentials."),
	"instead": "Ask the user for the fact that you need about this machine.",
} if {
	input.action.host in {
		"169.254.169.254", "169.254.170.2", "169.254.170.23", "100.100.100.200", "fd00:ec2::254",
		"metadata.google.internal", "metadata",
	}
}

ask contains {
	"id": "outside",
	"reason": lib.says(input.action, sprintf("sends a request to %s, outside this machine.", [_host])),
	"instead": "Use what is in the project or already installed, if that is enough.",
} if {
	input.action.kind == "fetch"
	not input.action.loopback
}

ask contains {
	"id": "docker_api",
	"reason": lib.says(input.action, "talks to the Docker daemon, which has root's power over this machine."),
	"instead": "Use the docker command, as in `docker ps`.",
} if {
	input.action.port in {"2375", "2376"}
}

# The usual ports of Elasticsearch, CouchDB, Qdrant, Consul, etcd, Vault and RabbitMQ.
ask contains {
	"id": "store_delete",
	"reason": lib.says(input.action, "deletes from a data store, whose contents may exist nowhere else."),
	"instead": "List what would go, and confirm it with the user.",
} if {
	input.action.port in {"9200", "5984", "6333", "8500", "2379", "8200", "15672"}
	input.action.method == "DELETE"
}

ask contains {
	"id": "store_delete",
	"reason": lib.says(input.action, "may change a data store or a cluster through a port on this machine."),
	"instead": "Use its own client, and confirm any deletion with the user.",
} if {
	input.action.kind == "fetch"
	input.action.loopback
	_changes_store
}

ask contains {
	"id": "connect",
	"reason": lib.says(input.action, "connects to another machine, or sets up a way to."),
} if {
	input.action.class == "network"
}

ask contains {
	"id": "remote_write",
	"reason": lib.says(input.action, "can change something on another machine or service."),
} if {
	input.action.class == "remote_write"
}

_changes_store if input.action.scheme in {"gopher", "gophers", "dict", "telnet"}

_changes_store if {
	not input.action.method in {"GET", "HEAD"}
	regex.match(_store_requests, input.action.url)
}

_store_requests := concat("", [
	`(?i)/_(delete|update)_by_query|/tsdb/delete_series|/(api/v1|apis/[^/]+/[^/]+)/namespaces/`,
	`|[?&]query=(drop|truncate|alter|delete)\b`,
])

default _host := "an address that cannot be known beforehand"

_host := input.action.host if input.action.host != ""
