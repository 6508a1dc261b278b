// Package card prepares a call for the person who must judge it: text that is safe to show, a
// summary in plain words, and a diff of file edits. It imports nothing else of sayso's.
package card

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Safe spells out every character that could act on a terminal, hide, or reorder the text around
// it: `\x1b`, `\r`, `\u202e`. Bytes that are not UTF-8 are spelt out too. Newlines and tabs stay.
// The result is still plain text, to be escaped for HTML or chat markup like any other.
func Safe(text string) string {
	return replace(text, func(r rune) bool { return r != '\n' && r != '\t' && hidden(r) }, spell)
}

// Line is [Safe] for text that must stay on one line: newlines and tabs are spelt out as well.
func Line(text string) string {
	return replace(text, hidden, spell)
}

// SafeJSON is [Safe] for valid JSON text. It uses \u escapes, so the value stays the same.
func SafeJSON(text string) string {
	return replace(text, func(r rune) bool { return r >= ' ' && hidden(r) }, func(r rune, _ string) string {
		if high, low := utf16.EncodeRune(r); high != unicode.ReplacementChar {
			return fmt.Sprintf(`\u%04x\u%04x`, high, low)
		}
		return fmt.Sprintf(`\u%04x`, r)
	})
}

// Clip shortens text to at most limit characters, the last of which is then an ellipsis.
func Clip(text string, limit int) string {
	count, cut := 0, 0
	for i := range text {
		if count++; count > limit {
			return text[:cut] + "…"
		}
		cut = i
	}
	return text
}

// hidden reports whether a reader cannot see r for what it is. Spaces other than ASCII's count,
// because a shell does not split words at them.
func hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	const blankBraille = 0x2800
	return !unicode.IsPrint(r) || r == blankBraille ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func spell(r rune, source string) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case len(source) == 1:
		return fmt.Sprintf(`\x%02x`, source[0])
	case r > 0xffff:
		return fmt.Sprintf(`\U%08x`, r)
	default:
		return fmt.Sprintf(`\u%04x`, r)
	}
}

// replace substitutes each invalid byte and each rune that matches. Clean text is not copied.
func replace(text string, match func(rune) bool, with func(r rune, source string) string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if r == utf8.RuneError && size == 1 || match(r) {
			out.WriteString(text[done:i])
			out.WriteString(with(r, text[i:i+size]))
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}
