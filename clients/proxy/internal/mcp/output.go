package mcp

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/proxy/internal/rpc"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	// maxParts is within what the gate takes. More texts than this share parts, with a separator between them.
	maxParts  = 5000
	separator = "\n\x00\n"

	// A value between these lengths is also shown with its key.
	shortestLabelled, longestLabelled = 6, 256
)

// An output is a result or an error, seen as the texts in it. Each text is judged once, however often it occurs,
// so content and structured content cannot end up masked differently.
type output struct {
	members rawjson.Object
	texts   [][]byte
	index   map[string]int // of a text in texts
}

func readOutput(value rawjson.Value) (*output, error) {
	members, err := rpc.Members(value, "content", "structuredContent", "isError")
	if err != nil {
		return nil, err
	}
	o := &output{members: members, index: map[string]int{}}
	for _, key := range o.judged() {
		for leaf := range members[key].Leaves() {
			if text := leaf.Value.Bytes(); len(text) > 0 && rawjson.Readable(leaf.Key, text) {
				o.add(text)
				o.add(labelled(key, leaf.Key, text))
			}
		}
	}
	return o, nil
}

// judged returns the keys of the members that a model may be shown, with the content first.
func (o *output) judged() []string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(o.members)), func(key string) bool {
		return key == "content" || key == "resultType" || key == "requestState" || key == "task" || key == "taskId"
	})
	if o.members["content"] != nil {
		keys = slices.Insert(keys, 0, "content")
	}
	return keys
}

func (o *output) add(text []byte) {
	if _, known := o.index[string(text)]; !known && text != nil {
		o.index[string(text)] = len(o.texts)
		o.texts = append(o.texts, text)
	}
}

// labelled returns a word of structured content with its key, or nil. Only the key tells a password from another word.
func labelled(member, key string, text []byte) []byte {
	structured := member == "structuredContent" || member == "data" || member == "result"
	if !structured || key == "" || len(key) > longestLabelled ||
		len(text) < shortestLabelled || len(text) > longestLabelled || bytes.ContainsAny(text, "\" \t\r\n") {
		return nil
	}
	return slices.Concat(label(key), text, []byte(`"`))
}

func label(key string) []byte { return append(rawjson.Quote(key), `: "`...) }

func (o *output) textsPerPart() int { return len(o.texts)/maxParts + 1 }

func (o *output) parts() []sayso.Part {
	var parts []sayso.Part
	for texts := range slices.Chunk(o.texts, o.textsPerPart()) {
		parts = append(parts, sayso.Part{Text: bytes.Join(texts, []byte(separator))})
	}
	return parts
}

// rewrite puts the texts of a rewritten result in the places of the old ones.
func (o *output) rewrite(parts []sayso.Part) error {
	var texts [][]byte
	for _, part := range parts {
		if o.textsPerPart() == 1 {
			texts = append(texts, part.Text)
		} else {
			texts = append(texts, bytes.Split(part.Text, []byte(separator))...)
		}
	}
	if len(texts) != len(o.texts) {
		return errors.New("a rule changed the result, which has too many pieces to take that change")
	}
	for _, key := range o.judged() {
		leaves := slices.Collect(o.members[key].Leaves())
		o.members[key] = o.members[key].Replace(leaves, func(i int) []byte { return o.replacement(key, leaves[i], texts) })
	}
	return nil
}

func (o *output) replacement(member string, leaf rawjson.Leaf, texts [][]byte) []byte {
	old := leaf.Value.Bytes()
	if len(old) == 0 || !rawjson.Readable(leaf.Key, old) {
		return old
	}
	text, withKey := texts[o.index[string(old)]], labelled(member, leaf.Key, old)
	if withKey == nil || !bytes.Equal(text, old) {
		return text
	}
	return bytes.TrimSuffix(bytes.TrimPrefix(texts[o.index[string(withKey)]], label(leaf.Key)), []byte(`"`))
}
