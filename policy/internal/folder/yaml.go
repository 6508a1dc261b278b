package folder

import (
	"encoding/json"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// JSON returns a YAML value as JSON text, with its keys in order and its numbers exact.
func JSON(node *yaml.Node) ([]byte, error) { return appendJSON(nil, node, 0) }

func appendJSON(out []byte, node *yaml.Node, depth int) ([]byte, error) {
	if len(out) > maxBytes || depth > 200 { // aliases can multiply or contain themselves
		return nil, fmt.Errorf("line %d: the value is too large or too deep", node.Line)
	}
	switch node.Kind {
	case yaml.DocumentNode:
		return appendJSON(out, node.Content[0], depth)
	case yaml.AliasNode:
		return appendJSON(out, node.Alias, depth+1)
	case yaml.SequenceNode, yaml.MappingNode:
		return appendCollection(out, node, depth)
	}
	var value any = node.Value
	switch node.ShortTag() {
	case "!!int", "!!float", "!!bool", "!!null":
		if json.Valid([]byte(node.Value)) {
			return append(out, node.Value...), nil
		}
		if err := node.Decode(&value); err != nil {
			return nil, err
		}
	}
	text, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: %s has no JSON form", node.Line, node.Value)
	}
	return append(out, text...), nil
}

func appendCollection(out []byte, node *yaml.Node, depth int) ([]byte, error) {
	mapping, brackets := node.Kind == yaml.MappingNode, "[]"
	if mapping {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range node.Content {
		switch {
		case mapping && i%2 == 1:
			out = append(out, ':')
		case i > 0:
			out = append(out, ',')
		}
		if mapping && i%2 == 0 {
			if child.ShortTag() == "!!merge" {
				return nil, fmt.Errorf("line %d: %w", child.Line, errMerge)
			}
			child = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: child.Value}
		}
		var err error
		if out, err = appendJSON(out, child, depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

var errMerge = errors.New("merge keys (<<) are not supported; write the keys out")
