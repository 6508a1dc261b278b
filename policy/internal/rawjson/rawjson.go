// Package rawjson reads JSON in place. Unlike encoding/json it refuses duplicate keys, keeps invalid UTF-8
// as it is, and says where each value stands, so that one can be replaced without touching the others.
package rawjson

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

const (
	maxDepth  = 100
	maxValues = 200_000
)

// Value is a valid JSON value within a document.
type Value struct {
	Text   string
	Offset int
}

// Member is a key with its value. An array's members have no key.
type Member struct {
	Key   string
	Value Value
}

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.Text[0] == '"' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v.Text[0] == '[' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.Text[0] == '{' }

// Parse checks a document and returns its value. If that is an object, its members are appended to members.
func Parse(text string, members []Member) (Value, []Member, error) {
	s := scanner{text: text}
	s.space()
	start := s.at
	var err error
	if s.peek() == '{' {
		err = s.container(0, func(m Member) bool { members = append(members, m); return true })
	} else {
		err = s.value(0)
	}
	root := Value{text[start:s.at], start}
	if s.space(); err == nil && s.at < len(text) {
		err = s.unexpected()
	}
	return root, members, err
}

// Members yields the members of an object or an array, and nothing for other values.
func (v Value) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		if v.IsObject() || v.IsArray() {
			s := scanner{text: v.Text, base: v.Offset}
			_ = s.container(0, yield) // Parse has checked the text.
		}
	}
}

// AppendCanonical appends v with sorted keys, no spaces and one spelling for each string.
// It leaves out the members of the outermost object for which skip, if given, is true.
func (v Value) AppendCanonical(out []byte, skip func(key string) bool) []byte {
	if v.IsString() {
		return AppendString(out, v.String())
	}
	if !v.IsObject() && !v.IsArray() {
		return append(out, v.Text...)
	}
	members := v.Members()
	if v.IsObject() {
		members = slices.Values(slices.SortedFunc(members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) }))
	}
	out = append(out, v.Text[0])
	empty := len(out)
	for m := range members {
		if v.IsObject() && skip != nil && skip(m.Key) {
			continue
		}
		if len(out) > empty {
			out = append(out, ',')
		}
		if v.IsObject() {
			out = append(AppendString(out, m.Key), ':')
		}
		out = m.Value.AppendCanonical(out, nil)
	}
	return append(out, v.Text[len(v.Text)-1])
}

type scanner struct {
	text   string
	at     int
	base   int // the offset of text in the document
	values int
}

func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) accept(set string) bool {
	ok := strings.IndexByte(set, s.peek()) >= 0
	if ok {
		s.at++
	}
	return ok
}

func (s *scanner) run(set string) bool {
	start := s.at
	for strings.IndexByte(set, s.peek()) >= 0 {
		s.at++
	}
	return s.at > start
}

func (s *scanner) space() { s.run(" \t\r\n") }

func (s *scanner) unexpected() error {
	if s.at >= len(s.text) {
		return errors.New("the text ends too early")
	}
	return fmt.Errorf("unexpected %q at byte %d", s.text[s.at:s.at+1], s.at)
}

func (s *scanner) value(depth int) error {
	if s.values++; s.values > maxValues {
		return fmt.Errorf("there are more than %d values; send the data in smaller calls", maxValues)
	}
	switch s.peek() {
	case '"':
		return s.string()
	case '{', '[':
		return s.container(depth, func(Member) bool { return true })
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if strings.HasPrefix(s.text[s.at:], word) {
			s.at += len(word)
			return nil
		}
	}
	const digits = "0123456789"
	s.accept("-")
	ok := s.accept("0") || s.run(digits)
	if ok && s.accept(".") {
		ok = s.run(digits)
	}
	if ok && s.accept("eE") {
		s.accept("+-")
		ok = s.run(digits)
	}
	if !ok {
		return s.unexpected()
	}
	return nil
}

func (s *scanner) container(depth int, yield func(Member) bool) error {
	if depth >= maxDepth {
		return fmt.Errorf("values nest more than %d deep", maxDepth)
	}
	object, closer := s.peek() == '{', "]"
	if object {
		closer = "}"
	}
	s.at++
	if s.space(); s.accept(closer) {
		return nil
	}
	seen := map[string]struct{}{}
	for {
		var key string
		if s.space(); object {
			var err error
			if key, err = s.key(); err != nil {
				return err
			}
			if _, repeated := seen[key]; repeated {
				return fmt.Errorf("the key %.60q is given twice", key)
			}
			seen[key] = struct{}{}
		}
		start := s.at
		if err := s.value(depth + 1); err != nil {
			return err
		}
		if !yield(Member{key, Value{s.text[start:s.at], s.base + start}}) {
			return nil
		}
		if s.space(); s.accept(closer) {
			return nil
		}
		if !s.accept(",") {
			return s.unexpected()
		}
	}
}

func (s *scanner) key() (string, error) {
	start := s.at
	if s.peek() != '"' {
		return "", s.unexpected()
	}
	if err := s.string(); err != nil {
		return "", err
	}
	key := Value{Text: s.text[start:s.at]}.String()
	if s.space(); !s.accept(":") {
		return "", s.unexpected()
	}
	s.space()
	return key, nil
}

func (s *scanner) string() error {
	for s.at++; ; {
		text, at := s.text, s.at
		for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
			at++
		}
		if s.at = at; s.accept(`"`) {
			return nil
		}
		if !s.accept(`\`) {
			return s.unexpected()
		}
		if s.accept(`"\/bfnrt`) {
			continue
		}
		if _, ok := hex4(text[s.at:]); !ok {
			return s.unexpected()
		}
	}
}
