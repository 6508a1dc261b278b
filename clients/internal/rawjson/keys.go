package rawjson

import (
	"bytes"
	"iter"
)

// A Key is the key of a member somewhere inside a value.
type Key struct {
	Name   string
	Object int // which object it is in, counted from 0 in the order in which they open
}

// Keys yields every key in v, in order and in one pass, however deep v is.
func (v Value) Keys() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		var open []int
		for at, objects := 0, 0; at < len(v); at++ {
			switch v[at] {
			case '{':
				open, objects = append(open, objects), objects+1
			case '}':
				open = open[:len(open)-1]
			case '"':
				end := v.stringEnd(at)
				rest := bytes.TrimLeft(v[end:], " \t\r\n")
				if len(rest) > 0 && rest[0] == ':' && !yield(Key{Name: v[at:end].String(), Object: open[len(open)-1]}) {
					return
				}
				at = end - 1
			}
		}
	}
}

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.startsWith('[') }

// Array returns an array of the elements.
func Array(elements ...Value) Value {
	out := Value("[")
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return append(out, ']')
}

// Append returns a copy of an array with further elements. Any other value counts as an empty array.
func (v Value) Append(elements ...Value) Value {
	var all []Value
	if v.IsArray() {
		for _, element := range v.Children() {
			all = append(all, element)
		}
	}
	return Array(append(all, elements...)...)
}
