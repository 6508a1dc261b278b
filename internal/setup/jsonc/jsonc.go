// Package jsonc edits a settings file in JSON with comments, and leaves every byte that it does not edit.
package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\uFEFF"
	space         = " \t\r\n"
)

// A File is a parsed settings file.
type File struct {
	root            hujson.Value
	prefix          string
	indent, newline string
}

// Parse reads a file that holds one object. An empty file is an empty object.
func Parse(data []byte) (*File, error) {
	f := &File{indent: "  ", newline: "\n"}
	data, marked := bytes.CutPrefix(bytes.Clone(data), []byte(byteOrderMark))
	if marked {
		f.prefix = byteOrderMark
	}
	if bytes.Contains(data, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(bytes.Trim(data, space)) == 0 {
		data = []byte("{}" + f.newline)
	}
	var err error
	if f.root, err = hujson.Parse(data); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := f.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if at := strings.LastIndexByte(before, '\n'); at >= 0 && strings.Trim(before[at:], space) == "" {
			f.indent = cmp.Or(before[at+1:], f.indent)
		}
	}
	return f, nil
}

// Bytes returns the file's text.
func (f *File) Bytes() []byte { return append([]byte(f.prefix), f.root.Pack()...) }

// Standard reports whether the file is plain JSON, with no comment and no trailing comma.
func (f *File) Standard() bool { return f.root.IsStandard() }

// Root returns the file's object.
func (f *File) Root() Node { return Node{file: f, value: &f.root} }

// A Node is a value in a file, or the absence of one. It is valid until its parent changes.
type Node struct {
	file  *File
	value *hujson.Value
	depth int
}

// Exists reports whether there is a value.
func (n Node) Exists() bool { return n.value != nil }

// Get returns an object's member. Of two with one key the last counts.
func (n Node) Get(key string) Node {
	for i, name := range slices.Backward(n.Keys()) {
		if name == key {
			return n.At(i)
		}
	}
	return Node{}
}

// Keys returns an object's keys, in order.
func (n Node) Keys() []string {
	var keys []string
	if object, ok := n.content().(*hujson.Object); ok {
		for _, member := range object.Members {
			keys = append(keys, Node{value: &member.Name}.String())
		}
	}
	return keys
}

// Len returns the number of members or elements.
func (n Node) Len() int {
	switch content := n.content().(type) {
	case *hujson.Object:
		return len(content.Members)
	case *hujson.Array:
		return len(content.Elements)
	default:
		return 0
	}
}

// At returns the value of the i-th member or element.
func (n Node) At(i int) Node {
	_, last := n.item(i)
	return Node{file: n.file, value: last, depth: n.depth + 1}
}

// String returns a string's text, or another literal as it is written.
func (n Node) String() string {
	literal, _ := n.content().(hujson.Literal)
	return literal.String()
}

// Equal reports whether the value means the same as want does in JSON.
func (n Node) Equal(want any) bool {
	if !n.Exists() {
		return false
	}
	plain := n.value.Clone()
	plain.Minimize()
	text, err := json.Marshal(want)
	return err == nil && canonical(plain.Pack()) == canonical(text)
}

func canonical(text []byte) string {
	var value any
	if json.Unmarshal(text, &value) == nil {
		text, _ = json.Marshal(value) // What was decoded encodes.
	}
	return string(text)
}

// Object returns the member that holds an object, and adds it if it is missing or null.
func (n Node) Object(key string) (Node, error) { return n.container(key, struct{}{}, '{', "an object") }

// Array returns the member that holds an array, and adds it if it is missing or null.
func (n Node) Array(key string) (Node, error) { return n.container(key, []int{}, '[', "a list") }

func (n Node) container(key string, empty any, kind hujson.Kind, what string) (Node, error) {
	if member := n.Get(key); !member.Exists() || member.content().Kind() == 'n' {
		if err := n.Set(key, empty); err != nil {
			return Node{}, err
		}
	}
	if n.Get(key).content().Kind() != kind {
		return Node{}, fmt.Errorf("%q is not %s", key, what)
	}
	return n.Get(key), nil
}

func (n Node) content() hujson.ValueTrimmed {
	if n.value == nil {
		return nil
	}
	return n.value.Value
}

// item returns the first and the last token of the i-th member or element.
func (n Node) item(i int) (first, last *hujson.Value) {
	if object, ok := n.content().(*hujson.Object); ok {
		return &object.Members[i].Name, &object.Members[i].Value
	}
	element := &n.content().(*hujson.Array).Elements[i]
	return element, element
}

// tail returns what lies before the closing bracket.
func (n Node) tail() *hujson.Extra {
	if object, ok := n.content().(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &n.content().(*hujson.Array).AfterExtra
}
