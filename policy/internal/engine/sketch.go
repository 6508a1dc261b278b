package engine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

const gap = "…"

var formatVerb = regexp.MustCompile(`%[-+#.0-9]*[a-z]`)

// sketchOf returns a text of an entry as it is written, with a gap for each part that depends on the call.
// It returns "" if there would be nothing but gaps.
func sketchOf(head *ast.Term, key string) string {
	value := head.Get(ast.InternedTerm(key))
	if value == nil {
		return ""
	}
	if text := sketch(value); strings.Trim(text, gap+" ") != "" {
		return text
	}
	return ""
}

func sketch(t *ast.Term) string {
	var parts []string
	switch v := t.Value.(type) {
	case ast.String:
		return string(v)
	case *ast.TemplateString:
		for _, part := range v.Parts {
			if term, ok := part.(*ast.Term); ok {
				parts = append(parts, sketch(term))
			} else {
				parts = append(parts, gap)
			}
		}
		return strings.Join(parts, "")
	case ast.Call:
		if len(v) > 1 && v[0].String() == ast.Sprintf.Name {
			return formatVerb.ReplaceAllString(sketch(v[1]), gap)
		}
		for _, operand := range v[1:] {
			parts = append(parts, sketch(operand))
		}
		return strings.Join(slices.Compact(parts), " ")
	}
	return gap
}
