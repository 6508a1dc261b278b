package secret

import "strings"

var (
	// standIns are values that stand for a secret, or say something about one.
	standIns = []string{"password", "passwd", "pass", "pwd", "secret", "token", "required", "optional", "undefined", "disabled", "postgres", "admin", "root", "test", "guest"}
	// standInParts mark a value as an example wherever they appear in it.
	standInParts = []string{"example", "your", "change", "replace", "placeholder", "dummy", "redacted", "sample", "fake", "todo", "insert"}
)

// placeholder reports whether value is a reference, a path, a template or an example.
func placeholder(value string) bool {
	switch {
	case value == "" || strings.Contains(value, maskPrefix) || strings.Contains(value, "://"):
		return true
	case strings.IndexByte("${<([*~-.=", value[0]) >= 0, strings.Contains(value, "${"), strings.Contains(value, "{{"):
		return true
	case value[0] == '%':
		return !is(byteAt(value, 1), digit)
	case len(value) >= 32 && generated(value) && classesOf(value)&alnum == alnum && strings.Count(value, "/") <= len(value)/12:
		return false // Chance can spell anything.
	case value[0] == '/' || strings.HasPrefix(value, "#{") || strings.Contains(value, "...") || blankedOut(value):
		return true
	}
	for _, part := range standInParts {
		if containsFold(value, part) {
			return true
		}
	}
	return equalsAny(value, standIns)
}

// blankedOut reports whether value is mostly filler, as in "ghp_xxxxxxxx".
func blankedOut(value string) bool {
	filler := 0
	for i := range len(value) {
		if c := value[i]; c == 'x' || c == 'X' || c == '*' || c == '-' || c == '_' {
			filler++
		}
	}
	return filler*3 > len(value)*2 || hasPrefixFold(value, "your")
}

// generated reports whether value looks made by a machine, rather than put together from words.
// Words change between letters, digits and case seldom; random text does so all the time.
func generated(value string) bool {
	changes, digits := 0, 0
	for i := 1; i < len(value); i++ {
		was, now := classes[value[i-1]], classes[value[i]]
		if now == digit {
			digits++
		}
		if was != now && was&alnum != 0 && now&alnum != 0 && (was != upper || now != lower) {
			changes++
		}
	}
	if digits == 0 {
		return changes >= 5 && changes*5 >= len(value) && !camelCase(value)
	}
	return changes >= 4 && changes*6 >= len(value) && !camelCase(value) || digits >= 8 && digits*4 >= len(value) && changes > 0
}

// camelCase reports whether most of value lies in capitalised or lower-case words of some length.
func camelCase(value string) bool {
	inWords := 0
	for i := 0; i < len(value); {
		end := run(value, i+1, lower)
		if is(value[i], letter) && end-i >= 3 && strings.ContainsAny(value[i:end], "iouyIOUYnrstl") {
			inWords += end - i
		}
		i = end
	}
	return inWords*4 >= len(value)*3
}

// passwordLike reports whether value has the digit or sign that sets a password apart from a word.
func passwordLike(value string) bool {
	return len(value) >= 6 && (classesOf(value)&(digit|shellSign) != 0 || strings.ContainsAny(value, "!@#%^&"))
}

// A setting is how firmly the syntax around a value says that it is data and not code.
type setting int

const (
	bare     setting = iota // name = value, name: value: it may be an expression or prose
	quoted                  // a string literal
	variable                // NAME=value, or a flag: a shell, an env file or a query
)

// secretValue reports whether a value that is given to a name with this role is a secret.
func secretValue(value string, r role, in setting) bool {
	if len(value) < 6 || placeholder(value) {
		return false
	}
	seen := classesOf(value)
	if seen&blank != 0 || seen&(upper|lower|digit) == 0 || expression(value, seen, in) {
		return false
	}
	if len(value) >= 12 && generated(value) {
		return true
	}
	if r == rolePassword {
		return passwordLike(value) || in == variable && len(value) >= 8 || in == quoted && len(value) >= 8 && seen == lower
	}
	if in == variable {
		return len(value) >= 20 || len(value) >= 8 && seen&letter != 0 && (passwordLike(value) || r == roleSecret)
	}
	if r == roleSecret {
		return len(value) >= 8 && passwordLike(value) && (seen&(dash|dot|base64Sign) == 0 || len(value) >= 32)
	}
	return in == quoted && len(value) >= 16 && seen&digit != 0 && seen&^alnum == 0
}

// expression reports whether value reads as code: a field, a constant's name or a type.
func expression(value string, seen class, in setting) bool {
	if seen&^(alnum|underscore|dot) != 0 {
		return in == bare && strings.Contains(value, "::")
	}
	if seen&lower == 0 && seen&underscore != 0 {
		return true
	}
	if in == bare && roleOf(value) != roleNone {
		return true // One secret's name is given to another: PrivateKey: testPrivateKey.
	}
	return in == bare && (seen&(dot|underscore) != 0 && !generated(value) || len(value) > 10 && camelCase(value) && is(value[len(value)-1], letter))
}
