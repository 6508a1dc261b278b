package note

import (
	"slices"
	"strings"
)

// refusalWords are how HTTP clients print a refusal when the tool itself reports success.
var refusalWords = []string{"manual_approval_denied", "403", "Forbidden", "forbidden"}

func (c Chance) mentions(word string) bool {
	return slices.ContainsFunc(c.Result, func(part string) bool { return hasWord(part, word) })
}

// failedAt reports whether the chance is a failed result that concerns the host and names no approval of its own.
func (c Chance) failedAt(host string) bool {
	if c.Result == nil || host == "" || c.mentions("approval_id") {
		return false
	}
	failed := c.IsError || slices.ContainsFunc(refusalWords, c.mentions)
	return failed && (hasWord(c.Arguments, host) || c.mentions(host))
}

// hasWord reports whether word stands in text other than as part of a longer name, host or number.
func hasWord(text, word string) bool {
	inName := func(i, step int) bool {
		if i >= 0 && i < len(text) && text[i] == '.' {
			i += step // A dot joins only when more of the name lies beyond it.
		}
		if i < 0 || i >= len(text) {
			return false
		}
		lower := text[i] | 0x20
		return text[i] == '-' || '0' <= text[i] && text[i] <= '9' || 'a' <= lower && lower <= 'z'
	}
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		if at += from; !inName(at-1, -1) && !inName(at+len(word), 1) {
			return true
		}
		from = at + 1
	}
}
