package facts

import (
	"iter"
	"strings"
)

// words yields what may be a path in one line of a command: each word as a shell reads it, and the same with quotes
// taken for spaces, which finds the words of a nested command. It yields no empty word.
func words(line string) iter.Seq[string] {
	const separators = " \t\r\n;&|<>()=`"
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(separators+`'"`, r) }) {
			if !yield(word) {
				return
			}
		}
		if !strings.ContainsAny(line, `'"\`) {
			return
		}
		var (
			word  []byte
			quote byte
		)
		for i := 0; i < len(line); i++ {
			switch c := line[i]; {
			case c == '\\' && quote != '\'' && i+1 < len(line):
				i++
				word = append(word, line[i])
			case (c == '\'' || c == '"') && (quote == 0 || quote == c):
				quote ^= c
			case quote != 0 || strings.IndexByte(separators, c) < 0:
				word = append(word, c)
			case len(word) > 0:
				if !yield(string(word)) {
					return
				}
				word = word[:0]
			}
		}
		if len(word) > 0 {
			yield(string(word))
		}
	}
}
