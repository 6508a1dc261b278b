// Package regotext writes formatted Rego. Whatever text it is given ends up inside a string, and nowhere else.
package regotext

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/open-policy-agent/opa/v1/format"

	"github.com/sayso-gate/sayso/internal/card"
)

const (
	// width is the room for a value. With what stands before it, a line stays within Regal's 120 columns.
	width = 64
	// maxRuleLines is where Regal finds a rule too long.
	maxRuleLines = 30
	maxName      = 40
)

// A Rule is one entry of a set, with its conditions.
type Rule struct {
	Set, ID string
	// Waives is the rule that an except names.
	Waives string
	Reason string
	// Body holds Rego expressions. Text gets into them only through this package's functions.
	Body []string
}

var (
	stringLiteral = regexp.MustCompile("\"(\\\\.|[^\"\\\\])*\"|`[^`]*`")
	notInName     = regexp.MustCompile(`[^a-z0-9]+`)
)

// File returns the source of a package under sayso. The comment is the caller's own words, never a call's.
func File(pkg, comment string, rules []Rule) (string, error) {
	var body strings.Builder
	for _, rule := range slices.SortedStableFunc(slices.Values(rules), func(a, b Rule) int { return strings.Compare(a.Set, b.Set) }) {
		text := rule.String()
		if body.WriteString("\n"); strings.Count(text, "\n") >= maxRuleLines-4 { // Formatting may add a few.
			body.WriteString("# regal ignore:rule-length\n")
		}
		body.WriteString(text)
	}
	head := "# " + strings.ReplaceAll(comment, "\n", "\n# ") + "\npackage sayso." + pkg + "\n"
	if strings.Contains(stringLiteral.ReplaceAllString(body.String(), ""), "lib.") {
		head += "\nimport data.sayso.std.lib\n"
	}
	source, err := format.Source(pkg+".rego", []byte(head+body.String()))
	if err != nil {
		return "", fmt.Errorf("writing Rego: %w", err)
	}
	return string(source), nil
}

func (r Rule) String() string {
	entry := `"id": ` + quote(r.ID)
	if r.Waives != "" {
		entry += ",\n\"rule\": " + quote(r.Waives)
	}
	if r.Set != "allow" {
		entry = "\n" + entry + ",\n\"reason\": " + String(r.Reason) + ",\n"
	}
	// Loops go last, so that they run only when all else holds.
	var plain, loops []string
	for _, test := range r.Body {
		if strings.Contains("\n"+test, "\nevery ") {
			loops = append(loops, test)
		} else {
			plain = append(plain, test)
		}
	}
	return fmt.Sprintf("%s contains {%s} if {\n%s\n}\n", r.Set, entry, strings.Join(append(plain, loops...), "\n"))
}

// Name makes an id of some words that taken does not hold yet, and adds it there.
func Name(words string, taken map[string]bool) string {
	base := strings.Trim(notInName.ReplaceAllString(strings.ToLower(words), "_"), "_")
	if len(base) > maxName {
		base = strings.TrimRight(base[:maxName], "_")
	}
	if base == "" || !unicode.IsLetter(rune(base[0])) {
		base = strings.TrimRight("call_"+base, "_")
	}
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	taken[name] = true
	return name
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return card.SafeJSON(strings.TrimSuffix(out.String(), "\n"))
}

// String returns an expression for a text: a literal or, for a long one, its pieces joined.
func String(text string) string { return pieces(text, quote) }

func pieces(text string, literal func(string) string) string {
	if whole := literal(text); len(whole) <= width+16 {
		return whole
	}
	var parts []string
	start, size := 0, 0
	for i, c := range text {
		if size >= width+16 || size >= width && text[i-1] == ' ' {
			parts, start, size = append(parts, literal(text[start:i])), i, 0
		}
		size += len(literal(string(c))) - 2
	}
	return "concat(\"\", [\n" + strings.Join(append(parts, literal(text[start:])), ",\n") + ",\n])"
}

// List returns an array of texts.
func List(texts []string) string { return wrap("[", mapped(texts, String), "]", width) }

func mapped[T any](values []T, literal func(T) string) []string {
	out := make([]string, len(values))
	for i, value := range values {
		out[i] = literal(value)
	}
	return out
}

func sorted(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// wrap joins items on one line if they fit, and otherwise on lines of their own.
func wrap(open string, items []string, end string, fit int) string {
	if line := strings.Join(items, ", "); len(line) <= fit || len(items) == 1 {
		return open + line + end
	} else if len(line) <= 2*width { // Older versions of opa fmt pull a single row back up.
		return open + "\n" + strings.Join(items, ",\n") + ",\n" + end
	}
	var out strings.Builder
	room := 0
	for _, item := range items {
		if room -= len(item) + 2; room < 0 {
			out.WriteString("\n")
			room = width + 32 - len(item)
		}
		out.WriteString(item + ", ")
	}
	return open + out.String() + "\n" + end
}

// OneOf tests that an expression is one of some texts.
func OneOf(expr string, texts ...string) string { return Among(expr, mapped(texts, String)) }

// OneListOf tests that an expression is one of some arrays of texts.
func OneListOf(expr string, lists ...[]string) string { return Among(expr, mapped(lists, List)) }

// Among tests that an expression equals one of some others.
func Among(expr string, values []string) string {
	if values = sorted(values); len(values) == 1 {
		return expr + " == " + values[0]
	}
	return expr + " in " + wrap("{", values, "}", width)
}

// Only tests that a collection holds nothing but some texts. name is what to call an element.
func Only(name, collection string, texts []string) string {
	if len(texts) == 0 {
		return collection + " == []"
	}
	return Every(name, collection, OneOf(name, texts...))
}

// Every tests each element of a collection.
func Every(name, collection string, tests ...string) string {
	return fmt.Sprintf("every %s in %s {\n%s\n}", name, collection, strings.Join(tests, "\n"))
}

// Starts tests that an array begins with some texts.
func Starts(array string, texts []string) string {
	return fmt.Sprintf("array.slice(%s, 0, %d) == %s", array, len(texts), List(texts))
}

// Match tests an expression against a regular expression, in which text has passed through [regexp.QuoteMeta].
func Match(pattern, expr string) string {
	var raw strings.Builder
	for _, c := range pattern {
		if c == '`' || !unicode.IsPrint(c) {
			fmt.Fprintf(&raw, `\x{%x}`, c)
		} else {
			raw.WriteRune(c)
		}
	}
	return fmt.Sprintf("regex.match(%s, %s)", pieces(raw.String(), func(s string) string { return "`" + s + "`" }), expr)
}

// Within tests that a path is one of some folders, or lies below it.
func Within(expr string, folders ...string) string {
	if folders = sorted(folders); len(folders) == 1 {
		return fmt.Sprintf("lib.within(%s, %s)", expr, String(folders[0]))
	}
	prefixes := mapped(folders, func(folder string) string { return strings.TrimRight(folder, "/") + "/" })
	return fmt.Sprintf(`strings.any_prefix_match(concat("", [%s, "/"]), %s)`, expr, wrap("[", mapped(prefixes, String), "]", width/2))
}
