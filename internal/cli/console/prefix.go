package console

import (
	"fmt"
	"strings"
)

// minPrefix keeps a slip of the hand from naming something.
const minPrefix = 4

// Complete returns the one id that begins with prefix, in any letter case, or "" if none does.
// It is an error if several do.
func Complete(prefix string, ids []string) (string, error) {
	var matches []string
	for _, id := range ids {
		if strings.EqualFold(id, prefix) {
			return id, nil
		}
		if len(id) > len(prefix) && strings.EqualFold(id[:len(prefix)], prefix) {
			matches = append(matches, id)
		}
	}
	switch {
	case len(matches) == 0:
		return "", nil
	case len(prefix) < minPrefix:
		return "", fmt.Errorf("%q is too short: give at least %d characters of the id", prefix, minPrefix)
	case len(matches) > 1:
		return "", fmt.Errorf("%d ids begin with %q, among them %s and %s: give more of it", len(matches), prefix, matches[0], matches[1])
	default:
		return matches[0], nil
	}
}
