package sayso.std.secrets

import data.sayso.std.lib

deny contains {
	"id": "print_variable",
	"reason": lib.says(input.action, sprintf("prints %s, which looks like a secret.", [name])),
	"instead": sprintf("To see whether it is set, run `test -n \"$%s\" && echo set`.", [name]),
} if {
	input.action.program in {
		"echo", "printf", "printenv", "declare", "typeset", "cat",
		"base64", "rev", "xxd", "od", "envsubst",
	}
	some name in _printed
	regex.match(_secret_variable, name)
	not regex.match(`(PUBLIC|CACHE|SORT|PRIMARY|PARTITION|OBJECT|S3|ISSUE|PROJECT)_KEY$|APPLICATION_CREDENTIALS$`, name)
	not regex.match(`(^|_)(TESTS?|N|NUM|ALL|TOTAL|FIRST|SECOND)_PASS$`, name)

	# What the line itself puts in a variable has been judged already.
	not [name, "("] in _assignments
}

ask contains {
	"id": "environment",
	"reason": lib.says(input.action, "prints the whole environment, which often holds secrets."),
	"instead": "Name the variables that you need, as in `printenv HOME`.",
} if {
	input.action.program in {"env", "printenv", "set", "export", "declare", "typeset", "jq", "ps"}
	_prints_environment
	not _narrowed
}

_secret_variable := concat("", [
	`((^|_)(TOKEN|SECRET|PAT|APIKEY|CREDENTIALS|WEBHOOK_URL)|_(KEY|PASS)|PASSW(OR)?D|PASSPHRASE)`,
	`(_(BASE(64)?|B64|VALUE|PROD|LIVE))?$`,
])

_line := lib.shell_line(input.call)

_printed contains name if {
	input.action.program in {"printenv", "declare", "typeset"}
	some name in input.action.args
}

_printed contains name if some name in _expanded

# copy=$API_TOKEN; echo $copy
_printed contains origin if {
	some name in _expanded
	some [copy, origin] in _assignments
	copy == name
}

_assignments contains [match[1], match[2]] if {
	some sign in ["=$", `="$`]
	contains(_line, sign)
	some match in regex.find_all_string_submatch_n(`(\w+)="?\$\{?(\w+|\()`, _line, 50)
}

# ${NAME:+set}, ${#NAME} and [ -n "$NAME" ] do not show the value.
_expanded contains concat("", [match[1], match[2]]) if {
	_prints_words
	shown := regex.replace(input.action.source, `\$\((\[\[?|test) -[nz] "?\$`, "")
	some match in regex.find_all_string_submatch_n(`\$(?:(\w+)|\{(\w+)(?::?[^:+\w]|:\d))`, shown, 50)
}

_prints_words if {
	input.action.program in {"echo", "printf"}
	"argv" in input.action.unknown
}

_prints_words if contains(input.action.source, "<<<")

_prints_environment if {
	not input.action.program in {"jq", "ps"}
	input.action.argv != ["set", "-x"]
	every word in array.slice(input.action.argv, 1, 4) {
		word in {"-p", "-x", "-px", "-xp", "-0", "--null"}
	}
}

_prints_environment if {
	input.action.program == "jq"
	regex.match(`\$ENV\b|(^|[\s(|\[,])env($|[\s.|)\]])`, input.action.args[0])
}

_prints_environment if {
	input.action.program == "ps"
	regex.match(`^[auxw]*e[auxw]*$|^-[A-Za-z]*E`, input.action.argv[1])
}

# env | grep PATH, where that is the line's only look at the environment and the word suggests no secret.
_narrowed if {
	input.action.source in {"env", "printenv"}
	count(regex.find_n(`\b(print)?env\b`, _line, 2)) == 1
	regex.match(_filter, _line)
	not regex.match(`(?i)key|tok|secret|pass|cred|auth|api|aws`, _line)
}

# A search for whole words, a count, or the names alone.
_filter := concat("", [
	`env *(\| *sort *)?\| *(e?grep( -[ciE]+)* ['"]?\^?\(?\w{2,}=?(\\?\|\^?\w{2,}=?)*\)?_?=?['"]?`,
	`|wc -l|cut -d ?['"]?=['"]? -f ?1) *($|[|;&\n])`,
])
