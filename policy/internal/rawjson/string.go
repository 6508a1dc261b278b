package rawjson

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	escapeLetters = `"\bfnrt/`
	escapedBytes  = "\"\\\b\f\n\r\t/"
	unicodeEscape = len("uXXXX")
)

// String returns the text of a string value, and the JSON text of any other.
// Half a surrogate pair becomes its own three bytes, so that different strings stay different.
func (v Value) String() string {
	if !v.IsString() {
		return v.Text
	}
	rest := v.Text[1 : len(v.Text)-1]
	plain, rest, escaped := strings.Cut(rest, `\`)
	if !escaped {
		return plain
	}
	var out strings.Builder
	out.Grow(len(v.Text))
	for ; escaped; plain, rest, escaped = strings.Cut(rest, `\`) {
		out.WriteString(plain)
		r, ok := hex4(rest)
		if !ok {
			out.WriteByte(escapedBytes[strings.IndexByte(escapeLetters, rest[0])])
			rest = rest[1:]
			continue
		}
		rest = rest[unicodeEscape:]
		if after, ok := strings.CutPrefix(rest, `\`); ok {
			if low, _ := hex4(after); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, rest = utf16.DecodeRune(r, low), after[unicodeEscape:]
			}
		}
		if utf16.IsSurrogate(r) {
			out.Write([]byte{0xED, 0x80 | byte(r>>6&0x3F), 0x80 | byte(r&0x3F)})
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteString(plain)
	return out.String()
}

// hex4 reads a leading uXXXX.
func hex4(text string) (rune, bool) {
	if len(text) < unicodeEscape || text[0] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(text[1:unicodeEscape], 16, 16)
	return rune(n & 0xFFFF), err == nil
}

// AppendString appends text as a JSON string, escaping only what JSON demands.
func AppendString(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	start := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, start = append(out, text[start:i]...), i+1
		if at := strings.IndexByte(escapedBytes, c); at >= 0 {
			out = append(out, '\\', escapeLetters[at])
		} else {
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xF])
		}
	}
	return append(append(out, text[start:]...), '"')
}
