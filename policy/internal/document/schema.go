package document

import (
	"encoding/json"
	"fmt"
)

// The JSON schemas of leaves, without their braces.
const (
	anySchema     = `"type": ["object", "array", "string", "number", "boolean", "null"]`
	textSchema    = `"type": "string"`
	boolSchema    = `"type": "boolean"`
	numberSchema  = `"type": "integer"`
	listSchema    = `"type": "array", "items": {"type": "string"}`
	numbersSchema = `"type": "array", "items": {"type": "integer"}`
	envSchema     = `"type": "object", "additionalProperties": {"type": "string"}`
	valuesSchema  = `"type": "object", "additionalProperties": {` + listSchema + `}`
	countsSchema  = `"type": "object", "additionalProperties": {"type": "integer"}`
	secretsSchema = `"type": "array", "items": {"type": "object", "properties": {"kind": {"type": "string"}}}`
)

// Schema returns the JSON schema of the input. rego/schema/input.json is a copy, which a test keeps current.
func Schema() []byte {
	return append(Root.appendSchema(nil, ""), '\n')
}

func (f *Field) appendSchema(out []byte, indent string) []byte {
	about, _ := json.Marshal(f.about) //nolint:errchkjson // a string always encodes
	if f.Leaf() {
		return fmt.Appendf(out, `{"description": %s, %s}`, about, f.schema)
	}
	out = append(out, '{')
	if f == Root {
		out = append(out, `"$schema": "http://json-schema.org/draft-07/schema#", `...)
	}
	out = fmt.Appendf(out, `"description": %s, "type": "object", "additionalProperties": false, "properties": {`, about)
	for i, child := range f.children {
		if i > 0 {
			out = append(out, ',')
		}
		out = child.appendSchema(fmt.Appendf(out, "\n%s  %q: ", indent, child.name), indent+"  ")
	}
	return fmt.Appendf(out, "\n%s}}", indent)
}
