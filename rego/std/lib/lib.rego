# METADATA
# title: Library
# description: Helpers for any policy. This is the only shipped package that is stable to import.
package sayso.std.lib

# METADATA
# description: The text in backticks, for a reason. Long text is cut between words, so that no secret is cut in half.
quote(text) := sprintf("`%s`", [text]) if {
	count(text) <= 120
	not contains(text, "\n")
} else := sprintf("`%s ...`", [regex.replace(substring(text, 0, 120), `(?s)\s*\n.*|\s*\S*$`, "")])

# METADATA
# description: A sentence about the guilty part of a call, such as says(input.action, "needs a review.").
says(action, predicate) := concat(" ", [quote(action.source), predicate])

# METADATA
# description: The same for a file action, naming its path, as in touches(input.action, "which is generated.").
touches(action, remark) := sprintf("%s %ss %s, %s", [_actor(action), action.kind, shown_path(action), remark])

# A file tool has no place in a line, and its name would only repeat the verb.
_actor(action) := "This call" if {
	action.position.line == 0
} else := quote(action.source)

# METADATA
# description: The path of a file action as a person would name it.
shown_path(action) := action.relative if {
	not action.relative in {"", "."}
} else := action.path if {
	action.path != ""
} else := action.name

# METADATA
# description: Whether path is the folder or lies below it. Nothing is within the empty folder.
within(path, folder) if {
	folder != ""
	startswith(concat("", [path, "/"]), concat("", [trim_right(folder, "/"), "/"]))
}

# METADATA
# description: Whether an exec action has any of the flags.
has_flag(action, flags) if {
	some flag in action.flags
	flag in flags
}

# METADATA
# description: The values that an exec action gives to a flag; empty if it has none.
flag_values(action, flag) := object.get(action.values, flag, [])

# METADATA
# description: |
#   The whole shell line of input.call, or "" if it has none under the name "command" or "cmd". A line of more than
#   4096 characters also gives "", since searching it once for each of its actions would take quadratic time.
shell_line(call) := line if {
	line := _as_line(call.arguments.command)
	count(line) <= 4096
} else := line if {
	line := _as_line(call.arguments.cmd)
	count(line) <= 4096
} else := ""

_as_line(value) := value if is_string(value)

_as_line(value) := concat(" ", [word | some word in array.slice(value, 0, 64); is_string(word)]) if is_array(value)

# METADATA
# description: Whether a branch is one that people share, going by the usual names.
shared_branch(name) if regex.match(
	`^(main|master|trunk|default|develop|development|dev|next|stable|staging|prod|production|releases?([/-].*)?)$`,
	name,
)

# METADATA
# description: |
#   Whether a shell pattern could match a name. As in the shell, a leading dot must be spelt out.
#   A bracket expression counts as any one character, so no pattern is an error.
could_match(pattern, name) if {
	startswith(pattern, ".") == startswith(name, ".")
	escaped := regex.replace(regex.replace(pattern, `\[[^\]]+\]`, "?"), `[^\w*?]`, ".")
	literal := replace(replace(escaped, "?", "."), "*", ".*")
	regex.match(concat("", ["^", literal, "$"]), name)
}

# METADATA
# description: Whether a path names a file of credentials, in any letter case. Templates and test fixtures do not count.
secret_path(path) if {
	lowered := concat("", ["/", lower(path)])
	parts := split(lowered, "/")
	_secret(lowered, parts[count(parts) - 1])
	not regex.match(`[._-](example|sample|template|tmpl|tpl|dist|defaults?|schema)(\.\w+)?$|\.(pub|md)$`, lowered)
	not strings.any_prefix_match(parts, _fixture_folders)
	not regex.match(`/(example|sample|template)\.env$|/\.github/workflows/|/tests?/(data|certs?|keys)/`, lowered)
}

_fixture_folders := ["testdata", "fixtures", "__fixtures__", "templates"]

_secret(_, name) if name in _secret_names

_secret(path, _) if strings.any_suffix_match(path, _secret_suffixes)

_secret(_, name) if {
	strings.any_prefix_match(name, [".env.", ".env-", ".env_", ".env~", ".dev.vars."])
	not strings.any_suffix_match(name, [".js", ".ts", ".mjs", ".py"])
}

_secret(_, name) if {
	strings.any_prefix_match(name, ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"])
	not regex.match(`\.(go|py|js|ts|rs|rb|c|h)$`, name)
}

_secret(_, name) if {
	strings.any_prefix_match(name, ["service-account", "service_account", "serviceaccount", "client_secret"])
	endswith(name, ".json")
}

_secret(_, name) if {
	endswith(name, ".json")
	contains(name, "firebase-adminsdk")
}

_secret(_, name) if {
	endswith(name, ".pem")
	not regex.match(`cert|chain|bundle|pub|csr|crt|crl|dhparam|(^|[._-]|root)ca([._-]|$)`, name)
}

_secret(_, name) if {
	endswith(name, ".pem")
	regex.match(`priv|(^|[^c])key`, replace(replace(name, "pubkey", ""), "public_key", ""))
	not contains(name, "public")
}

_secret(path, name) if {
	contains(path, "/.ssh/")
	not strings.any_prefix_match(name, ["config", "known_hosts", "authorized_keys", "allowed_signers"])
}

_secret(path, _) if {
	some folder in _secret_folders
	contains(path, folder)
}

_secret(_, name) if {
	strings.any_prefix_match(name, ["secrets.", "secrets-", "secrets_"])
	regex.match(`^secrets[._-](prod|production|staging|dev|development|local)\.(json|ya?ml|toml)$`, name)
}

_secret(path, _) if {
	contains(path, "/.")
	regex.match(`/\.(aws/credentials|kube/config|netrc|pgpass|git-credentials)[._~-][^/]*$`, path)
}

_secret(path, "environ") if startswith(path, "//proc/")

_secret(path, name) if {
	startswith(name, "ssh_host_")
	endswith(path, "_key")
}

_secret_names := {
	".envrc", ".dev.vars", ".netrc", "_netrc", ".pgpass", ".my.cnf", ".mylogin.cnf", ".pypirc", ".git-credentials",
	".htpasswd", ".vault-token", ".vault_pass", ".s3cfg", ".boto", ".dockercfg", ".terraformrc", ".secrets",
	".credentials.json", "credentials.json", "credentials.tfrc.json", "application_default_credentials.json",
	"secrets.json", "secrets.yaml", "secrets.yml", "secrets.toml", "kubeconfig", "wallet.dat",
	"secret.json", "token.json", "credentials.yaml", "credentials.yml",
	".bash_history", ".zsh_history", ".psql_history", ".mysql_history", "fish_history",
	".python_history", ".node_repl_history", ".rediscli_history", ".authinfo", ".databrickscfg", "kaggle.json",
	".vault_password", ".sentryclirc", ".pg_service.conf", "gcp-key.json", "sa-key.json", "keystore.properties",
	"login data", "logins.json", "key4.db", "cookies.sqlite",
}

_secret_suffixes := [
	".env", ".key", ".p12", ".pfx", ".p8", ".jks", ".keystore", ".ppk", ".kdbx", ".keytab", ".kubeconfig",
	".tfstate", ".tfstate.backup", "secrets.tfvars", "secrets.auto.tfvars",
	"/.aws/credentials", "/.kube/config", "/.docker/config.json", "/containers/auth.json", "/gh/hosts.yml",
	"/glab-cli/config.yml", "/.config/hub", "/git/credentials", "/rclone/rclone.conf", "/sops/age/keys.txt",
	"/.cargo/credentials", "/.cargo/credentials.toml", "/.gem/credentials", "/.m2/settings.xml",
	"/.gradle/gradle.properties", "/composer/auth.json", "/.composer/auth.json", "/pypoetry/auth.toml",
	"/github-copilot/hosts.json", "/github-copilot/apps.json",
	"/huggingface/token", "/.codex/auth.json", "/.gemini/oauth_creds.json", "/opencode/auth.json", "/agent/auth.json",
	"/.oci/config", "/doctl/config.yaml", "/.fly/config.yml", "/.config/op/config", "/hcloud/cli.toml",
	"/com.vercel.cli/auth.json", "/.wrangler/config/default.toml", "/stripe/config.toml", "/k3s/k3s.yaml",
	"/netlify/config.json", "/configstore/firebase-tools.json", "/.supabase/access-token", "/.snowflake/connections.toml",
	"/helm/registry/config.json", "/argocd/config", "/solana/id.json", "/ngrok.yml", "/.hex/hex.config",
	"/.wakatime.cfg", "/.mc/config.json", "/etc/mysql/debian.cnf",
	"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/master.passwd", "/etc/kubernetes/admin.conf", "/default/cookies",
]

_secret_folders := [
	"/.gnupg/", "/.password-store/", "/.aws/sso/", "/.aws/cli/cache/", "/.config/gcloud/", "/.azure/msal",
	"/.azure/accesstokens", "/library/keychains/", "/share/keyrings/login", "/run/secrets/", "/.secrets/", "/ssl/private/",
	"/etc/wireguard/", "/.ethereum/keystore/", "/.subversion/auth/", "/.cloudflared/cert.pem",
]
