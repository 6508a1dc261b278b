package adapter

import (
	"strings"

	"github.com/sayso-gate/sayso/clients/internal/rawjson"
	"github.com/sayso-gate/sayso/clients/sayso"
)

// An Output is a tool's answer in the harness's own shape, seen as the pieces of text in it.
type Output struct {
	value  rawjson.Value
	leaves []rawjson.Leaf
	parts  []sayso.Part
}

// ReadOutput finds the text in a value of any shape. It passes over pictures and sounds, the words that tell one
// shape from another, and strings under the keys that skip reports, which may be nil.
func ReadOutput(value rawjson.Value, skip func(key string) bool) Output {
	out := Output{value: value}
	for leaf := range value.Leaves() {
		if text := leaf.Value.Bytes(); rawjson.Readable(leaf.Key, text) && (skip == nil || !skip(leaf.Key)) {
			out.leaves = append(out.leaves, leaf)
			out.parts = append(out.parts, sayso.Part{Name: leaf.Key, Text: text})
		}
	}
	return out
}

// Result returns the output for the gate.
func (o Output) Result(isError bool) sayso.Result {
	return sayso.Result{Parts: o.parts, IsError: isError}
}

// Rewritten returns the output, in the same shape, with the text of a rewritten result.
func (o Output) Rewritten(result *sayso.Result) rawjson.Value {
	return o.value.Replace(o.leaves, func(i int) []byte { return result.Parts[i].Text })
}

// Withheld returns the output, in the same shape, with message in place of its longest text and the others empty.
func (o Output) Withheld(message string) rawjson.Value {
	longest := 0
	for i, part := range o.parts {
		if len(part.Text) > len(o.parts[longest].Text) {
			longest = i
		}
	}
	return o.value.Replace(o.leaves, func(i int) []byte {
		if i == longest {
			return []byte(message)
		}
		return nil
	})
}

// Replacement returns the text to show in place of a result, for a harness that takes only text, and only as the
// reason of a block.
func Replacement(d sayso.Decision) string {
	if d.Verdict != sayso.Rewrite {
		return d.Message
	}
	note := "The tool did run. This is its output, as changed by sayso."
	return strings.TrimRight(d.Result.Text(), "\n") + "\n\n" + strings.TrimSpace(note+"\n"+d.Message)
}
