package approval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/internal/card"
)

// changes says which arguments differ between two JSON objects, and how.
func changes(before, after string) string {
	var old, edited map[string]json.RawMessage
	if json.Unmarshal([]byte(before), &old) != nil || json.Unmarshal([]byte(after), &edited) != nil {
		return "the arguments are now " + shown([]byte(after))
	}
	var list []string
	for _, key := range slices.Sorted(maps.Keys(edited)) {
		switch was, ok := old[key]; {
		case !ok:
			list = append(list, fmt.Sprintf("%s was added as %s", key, shown(edited[key])))
		case !bytes.Equal(compact(was), compact(edited[key])):
			list = append(list, fmt.Sprintf("%s is now %s (was %s)", key, shown(edited[key]), shown(was)))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if _, ok := edited[key]; !ok {
			list = append(list, key+" was removed")
		}
	}
	if len(list) == 0 {
		return "the arguments were only reordered"
	}
	return strings.Join(list, "; ")
}

func compact(value []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, value) != nil {
		return value
	}
	return out.Bytes()
}

func shown(value []byte) string { return card.Clip(string(compact(value)), 1000) }
