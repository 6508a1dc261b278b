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
	"instead": "To look at the data, write out a plain SELECT. Put changes in a migration.",
} if {
	input.action.class in {"sql", "database"}
	not _query
}

# The SQL in lower case, without the text of its strings and comments.
_sql := lower(regex.replace(input.action.code, `'[^'\\]*'|--[^\n]*|(?s:/\*[^!].*?\*/)`, " "))

_redis if input.action.program in {"redis-cli", "valkey-cli"}

# SQL is understood only when every statement is a plain query.
_query if {
	input.action.class == "sql"
	input.action.understood
	input.action.code != ""
	not "code" in input.action.unknown
}

_query if {
	_redis
	input.action.understood
	not input.action.dynamic
	lower(input.action.args[0]) in _redis_reads
}

_query if {
	_redis
	input.action.understood
	not input.action.dynamic
	input.action.args == []
	lib.has_flag(input.action, {"--scan", "--bigkeys"})
}

_query if {
	input.action.command == "mongosh"
	not input.action.dynamic
	not strings.any_prefix_match(input.action.flags, ["-f", "--file", "--shell"])
	not strings.any_suffix_match(input.action.args, [".js", ".mjs"])
	[code] := lib.flag_values(input.action, "--eval")
	regex.match(_mongo_query, code)
	not regex.match(`\$(out|merge|where|function|accumulator)`, code)
}

# One chain of calls that only read, with no call or escape among their arguments.
_mongo_query := concat("", [
	`^db(\.\w+)?(\.(find|findOne|count|countDocuments|estimatedDocumentCount|distinct|aggregate|getIndexes|stats`,
	`|getCollectionNames|version|sort|skip|limit|pretty|toArray)\([\w\s{}\[\]:,.$@"'/^*-]*\))+;?$|^show \w+$`,
])

_drops_database if {
	input.action.language == "sql"
	not_for_tests := regex.replace(_sql, `\bdrop\s+\w+\s+(if\s+exists\s+)?(test_\w+|\w+_test)\s*(;|$)`, ";")
	regex.match(`\bdrop\s+(database|schema|keyspace)\b`, not_for_tests)
}

_drops_database if {
	_redis
	lower(input.action.args[0]) in {"flushall", "flushdb"}
}

_drops_database if {
	some code in lib.flag_values(input.action, "--eval")
	contains(code, "dropDatabase")
}

_redis_reads := {
	"ping", "info", "dbsize", "time", "keys", "scan", "exists", "type", "ttl", "pttl", "get", "mget", "strlen", "hget",
	"hmget", "hgetall", "hkeys", "hlen", "hscan", "llen", "lrange", "lindex", "scard", "smembers", "sismember", "zcard",
	"zrange", "zrevrange", "zscore", "xlen", "xrange", "xrevrange", "xinfo",
}
