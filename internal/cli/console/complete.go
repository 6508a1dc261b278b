package console

import (
	"fmt"
	"strings"
)

// Ids begin with their time and end at random. A shorter beginning would also fit whatever comes
// minutes later, and so could name something that its user has never seen.
const (
	minPrefix = 8
	minSuffix = 4
)

// Complete returns the one id that begins or ends with part, in any letter case, or "" if none
// does. It is an error if several do.
func Complete(part string, ids []string) (string, error) {
	var matches []string
	tooShort := false
	for _, id := range ids {
		if len(id) < len(part) {
			continue
		}
		begins, ends := strings.EqualFold(id[:len(part)], part), strings.EqualFold(id[len(id)-len(part):], part)
		if begins && len(part) >= minPrefix || ends && len(part) >= minSuffix {
			matches = append(matches, id)
		}
		tooShort = tooShort || begins || ends
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fmt.Errorf("%q fits %d ids, among them %s and %s: give more of it", part, len(matches), matches[0], matches[1])
	case tooShort:
		return "", fmt.Errorf("%q is too short: give at least the first %d or the last %d characters of the id", part, minPrefix, minSuffix)
	default:
		return "", nil
	}
}
