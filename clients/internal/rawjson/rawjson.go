// Package rawjson reads and edits JSON text in place.
//
// Decoding a payload and encoding it again would round large integers, reorder keys and replace invalid UTF-8.
// Here a value is a slice of the payload, and an edit copies everything that it does not touch.
package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
)

// A Value is valid JSON text with no space around it, or nil for a value that is absent.
// A method that does not fit the value's type returns nothing.
type Value []byte

// Parse checks that data is one JSON value, nested at most 10,000 deep. It skips a byte order mark.
func Parse(data []byte) (Value, error) {
	data = bytes.Trim(bytes.TrimPrefix(data, []byte("\uFEFF")), " \t\r\n")
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage)) // Only this says what is wrong.
	}
	return data, nil
}

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.startsWith('{') }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.startsWith('"') }

// IsTrue reports whether v is true.
func (v Value) IsTrue() bool { return v.startsWith('t') }

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return len(v) == 0 || v[0] == 'n' }

func (v Value) startsWith(c byte) bool { return len(v) > 0 && v[0] == c }

// String returns the text of a string.
func (v Value) String() string { return string(v.Bytes()) }

// An Object holds an object's members by key.
type Object map[string]Value

// Object returns the members of an object. Of two with one key the last counts, as in every harness.
func (v Value) Object() Object {
	if !v.IsObject() {
		return nil
	}
	members := make(Object, 16)
	for key, member := range v.Children() {
		members[key.String()] = member
	}
	return members
}

// Children yields the members of an object with their keys, or the elements of an array with nil.
func (v Value) Children() iter.Seq2[Value, Value] {
	return func(yield func(key, child Value) bool) {
		if !v.IsObject() && !v.startsWith('[') {
			return
		}
		for at := v.skipGap(1); at < len(v)-1; {
			var key Value
			if v.IsObject() {
				key = v[at:v.stringEnd(at)]
				at = v.skipGap(at + len(key))
			}
			end := v.valueEnd(at)
			if !yield(key, v[at:end]) {
				return
			}
			at = v.skipGap(end)
		}
	}
}

// A Leaf is a string somewhere inside a value.
type Leaf struct {
	Key   string // the key of the member that it is or, in an array, of the last key before it
	Value Value
	at    int
}

// Leaves yields every string in v but the keys, in order and in one pass, however deep v is.
func (v Value) Leaves() iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) {
		key := ""
		for at := 0; ; {
			next := bytes.IndexByte(v[at:], '"')
			if next < 0 {
				return
			}
			start := at + next
			at = v.stringEnd(start)
			if rest := bytes.TrimLeft(v[at:], " \t\r\n"); len(rest) > 0 && rest[0] == ':' {
				key = v[start:at].String()
			} else if !yield(Leaf{Key: key, Value: v[start:at], at: start}) {
				return
			}
		}
	}
}

// Replace returns a copy of v in which leaves, which came from v in this order, have the texts that text gives.
func (v Value) Replace(leaves []Leaf, text func(i int) []byte) Value {
	out, from := make(Value, 0, len(v)), 0
	for i, leaf := range leaves {
		if replacement := text(i); !bytes.Equal(replacement, leaf.Value.Bytes()) {
			out = appendQuoted(append(out, v[from:leaf.at]...), replacement)
			from = leaf.at + len(leaf.Value)
		}
	}
	return append(out, v[from:]...)
}

// skipGap passes the space and punctuation between two tokens.
func (v Value) skipGap(at int) int {
	for v[at] <= ' ' || v[at] == ',' || v[at] == ':' {
		at++
	}
	return at
}

func (v Value) stringEnd(start int) int {
	for at := start + 1; ; at++ {
		at += bytes.IndexByte(v[at:], '"')
		slashes := 0
		for v[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at + 1
		}
	}
}

func (v Value) valueEnd(at int) int {
	if v[at] != '"' && v[at] != '{' && v[at] != '[' {
		return at + bytes.IndexAny(v[at:], ",]} \t\r\n")
	}
	for depth := 0; ; {
		switch v[at] {
		case '"':
			at = v.stringEnd(at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if at++; depth == 0 {
			return at
		}
	}
}
