package secret

import "strings"

// A role is what a name says about the value that is given to it.
type role int

const (
	roleNone          role = iota
	rolePassword           // chosen by a person, so it may be short
	roleSecret             // may be either
	roleToken              // generated
	roleAPIKey             // generated
	roleAuthorization      // a scheme, then a credential
	roleBearer             // the scheme alone
	roleCookie             // name=value pairs
)

// The kinds of secret that are known by their name rather than their format.
const (
	kindPassword = "password"
	kindToken    = "token"
)

func (r role) kind() string {
	switch r {
	case rolePassword:
		return kindPassword
	case roleSecret:
		return "secret"
	case roleAPIKey:
		return "key"
	case roleCookie:
		return "cookie"
	default:
		return kindToken
	}
}

var (
	// secretKeys are the keys that are secret, unlike a cache key or a public key.
	secretKeys = []string{"api", "secret", "access", "private", "auth", "encryption", "signing", "master", "license", "account", "app", "admin", "service", "subscription", "session", "role", "deploy", "hmac", "jwt", "shared"}
	// plainTokens are the tokens that are not secret.
	plainTokens = []string{"page", "next", "continuation", "pagination", "sync", "cursor", "idempotency", "cancellation", "publickey"}
	// qualifiers may follow the telling part of a name, as in API_KEY_PROD.
	qualifiers = []string{"prod", "production", "staging", "dev", "test", "live", "old", "new", "value", "base", "b64", "base64", "data"}
)

// roleOf reads a name from its end: TOKEN_URL and password_hash name nothing secret.
// Each name needs one of the [nameCues].
func roleOf(name string) role {
	n := len(name)
	if n < 3 {
		return roleNone
	}
	switch ending := [3]byte{name[n-3] | 0x20, name[n-2] | 0x20, name[n-1] | 0x20}; string(ending[:]) {
	case "ord", "swd", "ase":
		return roleIf(rolePassword, endsInAny(name, "password", "passwd", "passphrase"))
	case "pwd":
		return roleIf(rolePassword, name != "PWD" && name != "OLDPWD")
	case "ass":
		return roleIf(rolePassword, n > 4 && (endsInWord(name, "pass") || hasSuffixFold(name, "requirepass")))
	case "ret":
		return roleIf(roleSecret, hasSuffixFold(name, "secret"))
	case "ken":
		return roleIf(roleToken, hasSuffixFold(name, "token") && !endsInAny(before(name, "token"), plainTokens...))
	case "key":
		return roleIf(roleAPIKey, endsInAny(before(name, "key"), secretKeys...) || name == "client-key")
	case "ial", "als":
		return roleIf(roleToken, endsInAny(name, "credential", "credentials"))
	case "uth":
		return roleIf(roleToken, endsInWord(name, "auth"))
	case "sig", "ure":
		return roleIf(roleToken, name == "sig" || endsInAny(name, "amz-signature", "goog-signature"))
	case "ion":
		return roleIf(roleAuthorization, hasSuffixFold(name, "authorization"))
	case "rer":
		return roleIf(roleBearer, name == "Bearer")
	case "kie":
		return roleIf(roleCookie, endsInWord(name, "cookie"))
	}
	return roleNone
}

func roleIf(r role, ok bool) role {
	if ok {
		return r
	}
	return roleNone
}

// unqualified drops a trailing number or stage from a name.
func unqualified(name string) string {
	for i := len(name) - 1; i > 2 && i > len(name)-12; i-- {
		if !is(name[i], underscore|dash) {
			continue
		}
		tail := name[i+1:]
		if classesOf(tail) == digit || equalsAny(tail, qualifiers) {
			return name[:i]
		}
		break
	}
	return name
}

func before(name, suffix string) string {
	return strings.TrimRight(name[:len(name)-len(suffix)], "_-")
}

// endsInWord reports whether the last word of a snake, kebab or camel case name is suffix.
func endsInWord(name, suffix string) bool {
	at := len(name) - len(suffix)
	return hasSuffixFold(name, suffix) && (!is(byteAt(name, at-1), letter) || is(name[at-1], lower) && is(name[at], upper))
}

func endsInAny(name string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if hasSuffixFold(name, suffix) {
			return true
		}
	}
	return false
}

func equalsAny(text string, words []string) bool {
	for _, w := range words {
		if len(w) == len(text) && strings.EqualFold(text, w) {
			return true
		}
	}
	return false
}
