package secret

import "strings"

// maxNesting bounds how often one stretch of text is read as a value, as in "token=token=token=".
const maxNesting = 3

// A scanner walks the words of a text. Each detector is given a word, looks ahead from it, and
// records what it finds; the walk goes on after the last match.
type scanner struct {
	text  string
	whole bool // cover shell syntax too
	found []Match
	done  int // the end of the last match

	readTo, nesting int // how far values have been read ahead, and by how many detectors
}

func scan(text string, whole bool) []Match {
	s := scanner{text: text, whole: whole}
	s.walk()
	return s.found
}

// walk visits the words around each cue.
func (s *scanner) walk() {
	for i := s.done; ; {
		end := nextCue(s.text, max(0, i-1)) // A flag's cue starts just before its word.
		if end < 0 {
			return
		}
		// Words and escapes start afresh after white space.
		from := max(i, end-cueLength)
		for from > i && s.text[from-1] != ' ' && s.text[from-1] != '\n' {
			from--
		}
		i = s.words(from, end)
	}
}

// words visits the words that start in text[i:end], and returns where to go on.
func (s *scanner) words(i, end int) int {
	text := s.text
	for i < end {
		if c := text[i]; !is(c, alnum|underscore) {
			if i++; c == '\\' || c == 0x1b {
				i = skipEscape(text, i)
			}
			continue
		}
		start := i
		i = run(text, i+1, word)
		if i-start >= minTokenWord && len(formatsByInitial[text[start]]) > 0 || byteAt(text, i) == '.' && i-start <= 3 {
			s.token(start)
		}
		if s.done <= start {
			s.word(start, i)
		}
		i = max(i, s.done)
	}
	return i
}

// word hands text[start:end] to the detector that it may be meant for. Each case needs a cue: see [otherCues].
func (s *scanner) word(start, end int) {
	text := s.text
	switch next := byteAt(text, end); {
	case next == ':' && strings.HasPrefix(text[end:], "://"):
		s.url(end + len("://"))
	case next == ':' && is(text[end-1], digit) && byteAt(text, end+1) == 'A':
		s.telegram(start, end)
	case end-start == 1 && text[start] == 'u' || end-start == 4 && text[start:end] == "user":
		s.userFlag(start, end)
	case end-start < 3:
	case next == '=' || next == ':':
		s.assignment(start, end, roleOf(unqualified(text[start:end])))
	case next == ' ' && text[start:end] == "BEGIN":
		s.privateKey(start, end)
	case next == ' ' || next == '"' || next == '\'' || next == '\\' || next == '\t' || next == '>':
		if role := roleOf(text[start:end]); role != roleNone {
			s.assignment(start, end, role)
		}
	}
}

// skipEscape steps over the rest of \n or of a colour code, whose letter would join the next word.
func skipEscape(text string, i int) int {
	switch c := byteAt(text, i); {
	case text[i-1] == '\\' && (c == 'n' || c == 'r' || c == 't'):
		return i + 1
	case text[i-1] == 0x1b && c == '[':
		for i++; is(byteAt(text, i), digit) || byteAt(text, i) == ';'; {
			i++
		}
		if byteAt(text, i) == 'm' {
			i++
		}
	}
	return i
}

// mayRead reports whether a value may be read ahead from start. Call markRead after doing so.
func (s *scanner) mayRead(start int) bool {
	if start >= s.readTo {
		s.nesting = 0
	}
	s.nesting++
	return s.nesting <= maxNesting
}

func (s *scanner) markRead(end int) { s.readTo = max(s.readTo, end) }

// add records a secret. In a call, it is cut at the first character that could be shell syntax.
func (s *scanner) add(start, end int, kind string) {
	if !s.whole {
		end = run(s.text[:end], start, literal)
	}
	if start >= s.done && start < end {
		s.found = append(s.found, Match{Start: start, End: end, Kind: kind})
		s.done = end
	}
}
