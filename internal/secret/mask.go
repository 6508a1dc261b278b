package secret

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

const (
	maskPrefix  = "SAYSO_MASKED_"
	maxMask     = 80
	unguessable = 24 // A secret of this length is taken to be beyond a dictionary attack.
)

// Apply masks the secrets that [Find] or [FindJSON] found in text.
func Apply(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + maxMask)
	var masks masker
	done := 0
	for _, match := range matches {
		out.WriteString(text[done:match.Start])
		out.WriteString(masks.of(match.Kind, text[match.Start:match.End]))
		done = match.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// A masker makes the masks of one text. Where the tags of two secrets collide, it numbers the later.
type masker struct {
	tags  map[string]string // by secret
	users map[string]int    // how many secrets hash to a tag
}

func (m *masker) of(kind, value string) string {
	tag, ok := m.tags[value]
	if !ok {
		if m.tags == nil {
			m.tags, m.users = map[string]string{}, map[string]int{}
		}
		sum := sha256.Sum256([]byte(value))
		size := 1
		if len(value) >= unguessable {
			size = 4
		}
		tag = "0" + hex.EncodeToString(sum[:size]) // The digit tells a tag from a word of the kind.
		if m.users[tag]++; m.users[tag] > 1 {
			tag += "x" + strconv.Itoa(m.users[tag])
		}
		m.tags[value] = tag
	}
	return maskPrefix + kind + "_" + tag + "_"
}

// nextMask returns the bounds of the first mask in text, or -1.
func nextMask(text string) (start, end int) {
	for from := 0; ; {
		at := strings.Index(text[from:], maskPrefix)
		if at < 0 {
			return -1, -1
		}
		start = from + at
		from = start + len(maskPrefix)
		kindEnd := run(text, from, lower|underscore)
		if kindEnd-from < 2 || text[kindEnd-1] != '_' || byteAt(text, kindEnd) != '0' {
			continue
		}
		end = run(text, kindEnd, lower|digit)
		if end-kindEnd >= 3 && byteAt(text, end) == '_' && end-start < maxMask {
			return start, end + 1
		}
	}
}

// Masks returns the masks in text, in order.
func Masks(text string) []string {
	var masks []string
	for {
		start, end := nextMask(text)
		if start < 0 {
			return masks
		}
		masks, text = append(masks, text[start:end]), text[end:]
	}
}
