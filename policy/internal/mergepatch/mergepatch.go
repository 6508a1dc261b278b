// Package mergepatch edits JSON text in place, so that what it does not touch keeps its bytes: key order, large
// integers and text that is not valid UTF-8.
package mergepatch

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// Apply applies a JSON merge patch (RFC 7386). If that changes no value, it returns target itself and false.
// An empty target stands for {}.
func Apply(target, patch []byte) (merged []byte, changed bool, err error) {
	value, err := parse(target)
	if err != nil {
		return nil, false, err
	}
	edits, err := hujson.Parse(patch)
	if err != nil {
		return nil, false, err
	}
	if !merge(&value, edits) {
		return target, false, nil
	}
	value.Standardize() // removing a last member may leave a comma
	return value.Pack(), true, nil
}

func parse(text []byte) (hujson.Value, error) {
	if len(text) == 0 {
		return hujson.Value{Value: &hujson.Object{}}, nil
	}
	return hujson.Parse(text)
}

func nameOf(member hujson.ObjectMember) string {
	name, _ := member.Name.Value.(hujson.Literal)
	return name.String()
}

func index(object *hujson.Object, name string) int {
	return slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return nameOf(m) == name })
}

func merge(target *hujson.Value, patch hujson.Value) (changed bool) {
	edits, ok := patch.Value.(*hujson.Object)
	if !ok {
		if target.Value != nil && Equal(target.Pack(), patch.Pack()) {
			return false
		}
		target.Value = patch.Value
		return true
	}
	object, ok := target.Value.(*hujson.Object)
	if !ok {
		object, changed = &hujson.Object{}, true
		target.Value = object
	}
	for _, edit := range edits.Members {
		i := index(object, nameOf(edit))
		if edit.Value.Value.Kind() == 'n' {
			if i >= 0 {
				object.Members, changed = slices.Delete(object.Members, i, i+1), true
			}
			continue
		}
		if i < 0 {
			i = len(object.Members)
			object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{Value: edit.Name.Value}})
		}
		changed = merge(&object.Members[i].Value, edit.Value) || changed
	}
	return changed
}

// Equal reports whether two JSON texts hold the same value.
func Equal(a, b []byte) bool {
	var values [2]any
	for i, text := range [][]byte{a, b} {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&values[i]) != nil {
			return false
		}
	}
	return reflect.DeepEqual(values[0], values[1])
}
