package jsonc

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Set gives an object's member a value, and adds the member at the end if it is new.
func (n Node) Set(key string, value any) error {
	object, ok := n.content().(*hujson.Object)
	if !ok {
		return errors.New("only an object has members")
	}
	if n.Get(key).Equal(value) {
		return nil
	}
	formatted, err := n.format(value)
	if err != nil {
		return err
	}
	if member := n.Get(key); member.Exists() {
		member.value.Value = formatted.Value
		return nil
	}
	formatted.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: formatted})
	n.placeLast()
	return nil
}

// Append adds an element at the end of an array.
func (n Node) Append(value any) error {
	array, ok := n.content().(*hujson.Array)
	if !ok {
		return errors.New("only a list has elements")
	}
	formatted, err := n.format(value)
	if err != nil {
		return err
	}
	array.Elements = append(array.Elements, formatted)
	n.placeLast()
	return nil
}

// Delete removes the i-th member or element, and keeps the comments that stood before it.
func (n Node) Delete(i int) {
	first, last := n.item(i)
	comments, trailingComma := bytes.TrimRight(first.BeforeExtra, space), last.AfterExtra != nil
	switch content := n.content().(type) {
	case *hujson.Object:
		content.Members = slices.Delete(content.Members, i, i+1)
	case *hujson.Array:
		content.Elements = slices.Delete(content.Elements, i, i+1)
	}

	next := n.tail()
	switch {
	case i < n.Len():
		first, _ = n.item(i)
		next = &first.BeforeExtra
	case i > 0:
		// hujson writes a comma after the last item exactly if something is recorded after it.
		_, last = n.item(i - 1)
		comments, last.AfterExtra = slices.Concat(last.AfterExtra, comments), nil
		if trailingComma {
			last.AfterExtra = hujson.Extra{}
		}
	case len(comments)+len(bytes.Trim(*next, space)) == 0:
		*next = nil
	}
	if bytes.Contains(comments, []byte("//")) && !bytes.HasPrefix(*next, []byte(n.file.newline)) {
		comments = slices.Concat(comments, []byte(n.file.newline))
	}
	*next = slices.Concat(comments, *next)
}

// placeLast puts a new last item on a line of its own, after the comments that ended its container.
func (n Node) placeLast() {
	first, last := n.item(n.Len() - 1)
	tail := n.tail()
	comments := bytes.TrimRight(*tail, space)
	first.BeforeExtra = slices.Concat(comments, []byte(n.line(n.depth+1)))
	*tail = (*tail)[len(comments):]
	if n.Len() == 1 {
		*tail = hujson.Extra(n.line(n.depth))
	} else if _, before := n.item(n.Len() - 2); before.AfterExtra != nil {
		last.AfterExtra = hujson.Extra{}
	}
}

// format lays a value out as a child of n.
func (n Node) format(value any) (hujson.Value, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", n.file.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", n.line(n.depth+1))))
}

func (n Node) line(depth int) string { return n.file.newline + strings.Repeat(n.file.indent, depth) }
