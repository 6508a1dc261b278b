package secret

import "strings"

// A class is a set of kinds of byte.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	underscore
	dash
	dot
	base64Sign // + / =
	plainSign  // other punctuation that is literal to a shell inside a word
	shellSign  // punctuation that a shell may act on, less the delimiters
	delimiter  // punctuation that ends a value unless it is quoted
	blank

	letter    = lower | upper
	alnum     = letter | digit
	word      = alnum | underscore | dash
	base64Std = alnum | base64Sign
	literal   = word | dot | base64Sign | plainSign
)

var classes = func() (table [256]class) {
	for kind, members := range map[class]string{
		lower:      "abcdefghijklmnopqrstuvwxyz",
		upper:      "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
		digit:      "0123456789",
		underscore: "_",
		dash:       "-",
		dot:        ".",
		base64Sign: "+/=",
		plainSign:  "@%:~^!#",
		shellSign:  "$*?",
		delimiter:  ",;&|<>()[]{}",
		blank:      " \t",
	} {
		for _, c := range []byte(members) {
			table[c] = kind
		}
	}
	return table
}()

func is(c byte, set class) bool { return classes[c]&set != 0 }

// run returns the end of the run of bytes in set that begins at from.
func run(text string, from int, set class) int {
	for from < len(text) && is(text[from], set) {
		from++
	}
	return from
}

// byteAt returns text[i], or 0 outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

func classesOf(text string) (seen class) {
	for i := range len(text) {
		seen |= classes[text[i]]
	}
	return seen
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// containsFold reports whether text holds part, which is lower-case letters, in any case.
func containsFold(text, part string) bool {
	for i := range len(text) - len(part) + 1 {
		if text[i]|0x20 == part[0] && strings.EqualFold(text[i:i+len(part)], part) {
			return true
		}
	}
	return false
}
