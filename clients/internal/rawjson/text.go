package rawjson

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	escapeLetters = `"\/bfnrt`
	escapedBytes  = "\"\\/\b\f\n\r\t"
)

// Bytes returns the text of a string. Bytes that are not valid UTF-8 stay as they are.
func (v Value) Bytes() []byte {
	if !v.IsString() {
		return nil
	}
	rest := []byte(v[1 : len(v)-1 : len(v)-1])
	if bytes.IndexByte(rest, '\\') < 0 {
		return rest
	}
	text := make([]byte, 0, len(rest))
	for {
		plain := bytes.IndexByte(rest, '\\')
		if plain < 0 {
			return append(text, rest...)
		}
		text, rest = append(text, rest[:plain]...), rest[plain:]
		if rest[1] != 'u' {
			text, rest = append(text, escapedBytes[strings.IndexByte(escapeLetters, rest[1])]), rest[2:]
			continue
		}
		r := codeUnit(rest)
		rest = rest[6:]
		if pair := utf16.DecodeRune(r, codeUnit(rest)); pair != utf8.RuneError {
			r, rest = pair, rest[6:]
		}
		text = utf8.AppendRune(text, r)
	}
}

// codeUnit reads a \uXXXX at the start of text, or gives zero.
func codeUnit(text []byte) rune {
	if !bytes.HasPrefix(text, []byte(`\u`)) {
		return 0
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16) // The value is valid JSON.
	return rune(unit)
}

// Quote returns text as a string.
func Quote[T string | []byte](text T) Value {
	return appendQuoted(make(Value, 0, len(text)+2), text)
}

// Optional returns text as a string, or nil if it is empty.
func Optional(text string) Value {
	if text == "" {
		return nil
	}
	return Quote(text)
}

func appendQuoted[T string | []byte](out Value, text T) Value {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if at := strings.IndexByte(escapedBytes, c); at >= 0 {
			out = append(out, '\\', escapeLetters[at])
		} else {
			out = append(out, '\\', 'u', '0', '0', digits[c>>4], digits[c&15])
		}
	}
	return append(out, '"')
}

// Encode returns the object without its absent members, in the order of the keys. It is nil if no member is left.
func (o Object) Encode() Value {
	var out Value
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if o[key] != nil {
			out = append(append(appendQuoted(append(out, ','), key), ':'), o[key]...)
		}
	}
	if out == nil {
		return nil
	}
	out[0] = '{'
	return append(out, '}')
}
