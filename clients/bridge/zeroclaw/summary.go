package zeroclaw

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// A summary is "key: value" pairs joined by ", ", with nothing escaped. Every real key shows as one, but so does text
// in a value that looks like one, and the model writes both.

// required lists the arguments, all text, without which a tool does nothing. If each of them shows exactly once and
// nothing else looks like a key, there is only one way to read the summary.
var required = map[string][]string{
	"shell":      {"command"},
	"file_write": {"path", "content"},
	"file_edit":  {"path", "old_string", "new_string"},
}

const (
	// runtimePair is what ZeroClaw itself adds to some tools' arguments.
	runtimePair = "approved: false"
	maxSummary  = 64 << 10
)

var keyPattern = regexp.MustCompile(`(?:^|, )([\w.-]+): `)

// arguments reads a summary as JSON arguments. They are complete only if no other arguments give the same summary.
func arguments(tool, requestID string, summary *string) ([]byte, saysov1.Completeness) {
	if summary == nil {
		return encode(map[string]any{"zeroclaw_request_id": requestID}), saysov1.Completeness_COMPLETENESS_UNKNOWN
	}
	text := (*summary)[:min(len(*summary), maxSummary)]
	whole := len(text) == len(*summary) && !strings.Contains(text, "…") && !strings.Contains(text, "[redacted]")
	rest, cut := strings.CutPrefix(text, runtimePair+", ")
	if !cut {
		rest = strings.TrimSuffix(text, ", "+runtimePair)
	}

	known := required[tool]
	keys, values := split(rest, known)
	whole = whole && len(keys) == max(len(known), 1) && strings.HasPrefix(rest, keys[0]+": ") || text == ""
	args := map[string]any{}
	for i, key := range keys {
		value := values[i]
		// A key may be any text at all, so any ": " after a ", " could be the end of one.
		if _, tail, found := strings.Cut(value, ", "); found && strings.Contains(tail, ": ") {
			whole = false
		}
		args[key] = value
		if known == nil && !strings.HasPrefix(value, `"`) && json.Valid([]byte(value)) {
			args[key] = json.RawMessage(value) // Numbers, lists and the like are shown as JSON.
		}
	}
	if whole {
		return encode(args), saysov1.Completeness_COMPLETENESS_UNSPECIFIED
	}
	// The card shows what ZeroClaw sent. The id keeps a yes from serving another call with the same summary.
	args["zeroclaw_summary"], args["zeroclaw_request_id"] = text, requestID
	return encode(args), saysov1.Completeness_COMPLETENESS_PARTIAL
}

// split cuts a summary at the first showing of each key, or of each known key if there are any.
func split(summary string, known []string) (keys, values []string) {
	seen, start := map[string]bool{}, 0
	for _, at := range keyPattern.FindAllStringSubmatchIndex(summary, -1) {
		key := summary[at[2]:at[3]]
		if seen[key] || known != nil && !slices.Contains(known, key) {
			continue
		}
		if len(keys) > 0 {
			values = append(values, summary[start:at[0]])
		}
		seen[key], keys, start = true, append(keys, key), at[1]
	}
	if len(keys) > 0 {
		values = append(values, summary[start:])
	}
	return keys, values
}

func encode(args map[string]any) []byte {
	var text strings.Builder
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	_ = out.Encode(args) // Text and valid JSON always encode.
	return []byte(strings.TrimSpace(text.String()))
}
