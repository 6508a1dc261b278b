# METADATA
# title: Databases
# description: Read-only statements run, changes ask, and dropping a whole database is refused.
package sayso.std.databases

import data.sayso.std.lib

allow contains {"id": "query"} if {
	input.action.class in {"sql", "database"}
	_query
}

deny contains {
	"id": "drop_database",
	"reason": lib.says(input.action, "drops a whole database, and that cannot be undone."),
	"instead": "Make a new database under another name, or ask the user to drop this one.",
} if {
	input.action.class in {"sql", "database"}
	_drops_database
}

ask contains {
	"id": "change",
	"reason": lib.says(input.action, "can change or copy what is in a database."),
	"instead": "To look at the data, pass a plain SELECT on the command line. Put changes in a migration.",
} if {
	input.action.class in {"sql", "database"}
	not _query
}

# The SQL in lower case, without the text of its strings and comments.
_sql := lower(regex.replace(input.action.code, `'[^'\\]*'|--[^\n]*|(?s:/\*[^!].*?\*/)`, " "))

_redis if input.action.program in {"redis-cli", "valkey-cli"}

_query if {
	input.action.class == "sql"
	input.action.understood
	not "code" in input.action.unknown
	statements := [statement | some part in split(_sql, ";"); statement := trim_space(part); statement != ""]
	statements != []
	every statement in statements {
		regex.match(_reading_statement, statement)
	}
	not regex.match(_hidden_change, _sql)
}

_query if {
	input.action.program == "psql"
	"--list" in input.action.flags
	input.action.class == "sql"
	input.action.code == ""
}

_query if {
	_redis
	input.action.understood
	not input.action.dynamic
	lower(input.action.args[0]) in _redis_reads
}

_drops_database if regex.match(`\bdrop\s+(database|schema|keyspace)\b`, _sql)

_drops_database if {
	_redis
	lower(input.action.args[0]) in {"flushall", "flushdb"}
}

_drops_database if {
	some code in lib.flag_values(input.action, "--eval")
	contains(code, "dropDatabase")
}

_reading_statement := concat("", [
	`^(select|with|show|explain|describe|desc|values|table)\b|^pragma\s+\w+\s*$|^pragma\s+(table|index|foreign_key)_\w+\s*\(`,
	`|^(\\(d\w*|l|x|conninfo)\+?( +[\w."*]+)?\s*|\.(tables|schema|indexes|indices|databases|dump|headers|mode)( +\w+)?\s*)+$`,
])

_hidden_change := concat("", [
	`\b(insert|update|delete|merge|drop|truncate|alter|grant|into|copy|call|exec|execute|setval|nextval|set_config|dblink\w*`,
	`|pg_(terminate|cancel|read|ls|reload|drop|promote)\w*|lo_\w+|load_\w+|(read|write)file|read_\w+|edit|system)\b`,
	`|\\(!|[^dlxc]|copy)|/\*!|\n\s*\.(sh|sy|o|re|im|lo|sa|ba)`,
])

_redis_reads := {
	"ping", "info", "dbsize", "time", "keys", "scan", "exists", "type", "ttl", "pttl", "get", "mget", "strlen", "hget",
	"hmget", "hgetall", "hkeys", "hlen", "hscan", "llen", "lrange", "lindex", "scard", "smembers", "sismember", "zcard",
	"zrange", "zrevrange", "zscore", "xlen", "xrange", "xrevrange", "xinfo",
}
