package rpc

import "github.com/sayso-gate/sayso/clients/internal/rawjson"

// salvage finds the id and the kind of a message that is nested too deeply to be parsed, or has a flaw inside, so that
// whoever waits for it can be told. What it returns must never be passed on.
func salvage(line []byte) Message {
	var outline []byte // the message with everything inside its members left out
	depth, quoted, escaped := 0, false, false
	for _, c := range line {
		inner := depth > 1
		switch {
		case quoted:
			quoted, escaped = escaped || c != '"', !escaped && c == '\\'
		case c == '"':
			quoted = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if !inner || depth <= 1 {
			outline = append(outline, c)
		}
	}
	value, err := rawjson.Parse(outline)
	if err != nil {
		return Message{}
	}
	m, _ := Parse(value) // It has what could be found.
	m.Raw = nil
	return m
}
