package sayso.std.lib_test

import data.sayso.std.lib

test_quote_keeps_short_text if lib.quote("rm -rf src") == "`rm -rf src`"

test_quote_keeps_the_first_line if lib.quote("cat > a <<T\nbody\nT") == "`cat > a <<T ...`"

test_quote_never_cuts_a_word if {
	long := concat("", ["x" | some _ in numbers.range(1, 200)])
	lib.quote(concat(" ", ["curl -H", long])) == "`curl -H ...`"
}

test_says_names_the_source if lib.says({"source": "ls"}, "lists.") == "`ls` lists."

test_touches_names_the_path if {
	action := {"source": "rm a", "kind": "delete", "relative": "a", "path": "/w/a", "name": "a"}
	lib.touches(action, "which is mine.") == "`rm a` deletes a, which is mine."
}

test_shown_path_falls_back if {
	lib.shown_path({"relative": ".", "path": "/w", "name": "w"}) == "/w"
	lib.shown_path({"relative": "", "path": "", "name": ".env"}) == ".env"
}

test_within_respects_element_boundaries if {
	lib.within("/a/b", "/a")
	lib.within("/a", "/a/")
	lib.within("/a", "/")
	not lib.within("/ab", "/a")
	not lib.within("/a", "")
}

test_flags if {
	action := {"flags": ["-n", "--namespace"], "values": {"-n": ["shop"]}}
	lib.has_flag(action, {"-A", "-n"})
	not lib.has_flag(action, {"-A"})
	lib.flag_values(action, "-n") == ["shop"]
	lib.flag_values(action, "-o") == []
}

test_shell_line if {
	lib.shell_line({"arguments": {"command": "ls"}}) == "ls"
	lib.shell_line({"arguments": {"command": ["sh", "-c", "ls"]}}) == "sh -c ls"
	lib.shell_line({"arguments": {"cmd": "ls"}}) == "ls"
	lib.shell_line({"arguments": null}) == ""
}

test_shared_branch if {
	every name in ["main", "master", "develop", "release/1.2", "production"] {
		lib.shared_branch(name)
	}
	every name in ["main-fix", "feature/main", "dev/topic", "released", ""] {
		not lib.shared_branch(name)
	}
}

test_could_match if {
	every pattern in [".e*", ".???", ".[e]nv", ".*", ".env"] {
		lib.could_match(pattern, ".env")
	}
	every pattern in ["*", "*env", ".e?", ".git*", ".[", ".(", `.\`] {
		not lib.could_match(pattern, ".env")
	}
}

test_secret_paths[path] if {
	some path in [
		".env", "/w/.env.local", "/w/PROD.ENV", "/h/.ssh/deploy", "/w/id_rsa", "/w/tls/privkey.pem", "/w/cert-key.pem",
		"/w/server.pem", "/h/.aws/credentials", "/h/.gnupg/secring.gpg", "/proc/1/environ", "/w/terraform.tfstate",
		"/w/service-account-prod.json", "/etc/ssh/ssh_host_rsa_key", "/run/secrets/db",
	]
	lib.secret_path(path)
}

test_plain_paths[path] if {
	some path in [
		"", "/w/.env.example", "/w/.env.local.sample", "/w/env.go", "/w/.env.d.ts", "/h/.ssh/config", "/h/.ssh/id_rsa.pub",
		"/w/fullchain.pem", "/w/ca.pem", "/w/public_key.pem", "/w/testdata/a.key", "/w/secrets.go", "/h/.aws/config",
		"/w/environ", "/w/keyboard.ts",
	]
	not lib.secret_path(path)
}
