package secret

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"
)

// buffers hold the decoded form of strings with escapes.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// scanJSON finds the secrets in the strings of JSON text. Offsets are into the text as it is spelt.
func scanJSON(text string, whole bool) []Match {
	var (
		found []Match
		key   string // the key of the value that comes next
		named role   // of the last "name" member, for {"name": "API_KEY", "value": "..."}
	)
	for i := 0; i < len(text); i++ {
		if c := text[i]; c != '"' {
			if c > ' ' && !is(c, digit) && strings.IndexByte(`{}[],:+-.eEtrufalsn`, c) < 0 {
				return scan(text, whole)
			}
			if c == ',' || c == '{' {
				key = ""
			}
			continue
		}
		start := i + 1
		if i = StringEnd(text, start); i < 0 {
			return scan(text, whole)
		}
		raw := text[start:i]
		r := roleOf(unqualified(key))
		switch {
		case byteAt(text, run(text, i+1, blank)) == ':':
			key, r = raw, roleNone
		case strings.EqualFold(key, "name") || strings.EqualFold(key, "key"):
			named = roleOf(unqualified(raw))
		case strings.EqualFold(key, "value"):
			r, named = named, roleNone
		}
		for _, match := range scanString(raw, r, whole) {
			found = append(found, Match{Start: start + match.Start, End: start + match.End, Kind: match.Kind})
		}
	}
	return found
}

// StringEnd returns the offset of the quote that closes a JSON string, or -1. start lies in the string, outside any escape.
func StringEnd(text string, start int) int {
	for i := start; ; i++ {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return -1
		}
		i += quote
		if backslashes := i - start - len(strings.TrimRight(text[start:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
}

// scanString finds the secrets in the inside of one JSON string, whose key has the role r.
func scanString(raw string, r role, whole bool) []Match {
	if strings.IndexByte(raw, '\\') < 0 {
		return scanMember(raw, r, whole)
	}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], len(raw))
	decoded := decode((*buffer)[:len(raw)], raw)
	// Matches hold offsets alone, so the string does not outlive the buffer.
	found := scanMember(unsafe.String(unsafe.SliceData(decoded), len(decoded)), r, whole)

	rawAt, decodedAt := 0, 0
	toRaw := func(offset int) int {
		for ; decodedAt < offset; decodedAt++ {
			size := 1
			if raw[rawAt] == '\\' {
				_, size = unescape(raw[rawAt:])
			}
			rawAt += size
		}
		return rawAt
	}
	for i := range found {
		found[i].Start = toRaw(found[i].Start)
		found[i].End = toRaw(found[i].End)
	}
	return found
}

// decode fills out, which is as long as raw, with raw's characters, and returns the part that it used.
func decode(out []byte, raw string) []byte {
	n := 0
	for i := 0; i < len(raw); n++ {
		c, size := raw[i], 1
		if c == '\\' {
			c, size = unescape(raw[i:])
		}
		out[n], i = c, i+size
	}
	return out[:n]
}

// controls maps the letter of an escape to the character that it stands for.
var controls = [256]byte{'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape decodes the escape that text begins with to one byte. No detector tells characters
// beyond ASCII apart, so one stands for them all.
func unescape(text string) (c byte, size int) {
	c = byteAt(text, 1)
	if control := controls[c]; control != 0 {
		return control, 2
	}
	if c == 'u' && len(text) >= 6 {
		if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return byte(min(code, utf8.RuneSelf)), 6
		}
	}
	return c, min(2, len(text))
}

func scanMember(value string, r role, whole bool) []Match {
	s := scanner{text: value, whole: whole}
	if r != roleNone {
		first, _, several := strings.Cut(value, " ")
		if !several || r == roleCookie || equalsAny(first, schemes) {
			s.value(0, len(first), r, quoted)
		}
	}
	s.walk()
	return s.found
}
