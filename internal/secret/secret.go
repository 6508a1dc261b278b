// Package secret finds credentials in text and puts masks in their place.
//
// A mask looks like SAYSO_MASKED_github_token_03fa9c1d2_. It names the kind of secret and ends in a
// tag, which is equal for equal secrets. The tag of a secret short enough to guess has 8 bits, too
// few to confirm a guess with. A mask means nothing to a shell, JSON, YAML or a URL.
//
// Text comes in two sorts. A call may be run, and is read by an approver, so there a mask covers
// only characters that are literal to a shell however they are quoted: it ends at the first one
// that could be syntax, even if that leaves the tail of a password showing. A result is never run,
// so there a mask covers the whole secret.
//
// Every function makes one pass, takes time linear in its input, and allocates nothing when there
// is no secret. The package imports nothing else of sayso's.
package secret

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Match is one secret: the bytes text[Start:End].
type Match struct {
	Start, End int
	// Kind is a lower-case name such as "github_token", "private_key" or "password".
	Kind string
}

// Find returns the secrets that [MaskResult] would mask, in order and without overlap.
func Find(text string) []Match { return scan(text, true) }

// FindJSON returns the secrets that [MaskResultJSON] would mask, in order and without overlap.
func FindJSON(text string) []Match { return scanJSON(text, true) }

// Kinds returns the distinct kinds among matches, sorted.
func Kinds(matches []Match) []string {
	var kinds []string
	for _, match := range matches {
		if !slices.Contains(kinds, match.Kind) {
			kinds = append(kinds, match.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// Mask masks the secrets in any part of a call. It never hides shell syntax.
func Mask(text string) string { return Apply(text, scan(text, false)) }

// MaskJSON is [Mask] for the strings in JSON text. It sees through escapes and reads keys such as
// "password". Every other byte stays, and with it key order and large integers. Text that is not
// JSON is masked as plain text.
func MaskJSON(text string) string { return Apply(text, scanJSON(text, false)) }

// MaskResult masks the secrets in text that will never be run, punctuation included.
func MaskResult(text string) string { return Apply(text, Find(text)) }

// MaskResultJSON is to [MaskResult] as [MaskJSON] is to [Mask].
func MaskResultJSON(text string) string { return Apply(text, FindJSON(text)) }

// HasMask reports whether text holds a mask.
func HasMask(text string) bool {
	start, _ := nextMask(text)
	return start >= 0
}

// ErrUnknownMask means that an edit holds a mask that stands for nothing in the original.
var ErrUnknownMask = errors.New("unknown mask")

// Restore undoes [MaskJSON] in an edited copy: each mask in edited becomes the secret that it stands
// for in original, the unmasked text. Masks may be moved, repeated or removed. One that was altered
// gives [ErrUnknownMask].
func Restore(edited, original string) (string, error) {
	if !HasMask(edited) {
		return edited, nil
	}
	meanings := map[string]string{}
	for rest := original; ; {
		start, end := nextMask(rest)
		if start < 0 {
			break
		}
		meanings[rest[start:end]] = rest[start:end] // The caller itself sent this one.
		rest = rest[end:]
	}
	var masks masker
	for _, match := range scanJSON(original, false) {
		value := original[match.Start:match.End]
		meanings[masks.of(match.Kind, value)] = value
	}

	var out strings.Builder
	for {
		start, end := nextMask(edited)
		if start < 0 {
			break
		}
		value, ok := meanings[edited[start:end]]
		if !ok {
			return "", fmt.Errorf("%w %s: leave a mask as it is, or replace all of it", ErrUnknownMask, edited[start:end])
		}
		out.WriteString(edited[:start])
		out.WriteString(value)
		edited = edited[end:]
	}
	out.WriteString(edited)
	return out.String(), nil
}
