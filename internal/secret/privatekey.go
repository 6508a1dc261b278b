package secret

import "strings"

const (
	kindPrivateKey = "private_key"
	minKeyLine     = 20
	// maxKeyGap is how much may lie between two lines of a key: headers, line numbers, file names.
	maxKeyGap = 200
)

// privateKey records the body of the PEM block that the word BEGIN opens. Each line is a match of
// its own, and only if it looks like key material, so that neither a line break nor a command
// between the markers is hidden. That also copes with numbered, quoted and truncated listings.
func (s *scanner) privateKey(start, end int) {
	text := s.text
	label := text[end:run(text[:min(len(text), end+40)], end, upper|digit|blank)]
	if byteAt(text, start-1) != '-' || !strings.Contains(label, "PRIVATE KEY") {
		return
	}
	last, inBody := end+len(label), false
	for i := last; i < len(text) && i-last <= maxKeyGap; {
		if c := text[i]; !is(c, base64Std) {
			if i++; c == '\\' || c == 0x1b {
				i = skipEscape(text, i)
			}
			continue
		}
		from := i
		i = run(text, i, base64Std)
		line := text[from:i]
		if text[from-1] == '-' && (line == "END" || line == "BEGIN") {
			return
		}
		if keyMaterial(line) && (len(line) >= minKeyLine || inBody && !is(byteAt(text, i), dot|plainSign|word)) {
			s.add(from, i, kindPrivateKey)
			last, inBody = i, true
		}
	}
}

func keyMaterial(line string) bool {
	seen := classesOf(line)
	return len(line) >= 4 && (seen&upper != 0 && (seen != upper || len(line) >= minKeyLine) || line[len(line)-1] == '=') &&
		strings.Count(line, "/") <= 2+len(line)/8 && !strings.HasPrefix(line, "SAYSO")
}
