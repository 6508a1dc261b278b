// Package yamlerr words the YAML decoder's errors for the person who wrote the file.
package yamlerr

import (
	"regexp"
	"strconv"
	"strings"
)

var linePrefix = regexp.MustCompile(`^line (\d+): `)

// Split parts one of the decoder's messages into its line, which is 1 if it names none, and its text with any [Hint].
func Split(message string) (line int, text string) {
	line, text = 1, strings.TrimPrefix(message, "yaml: ")
	if m := linePrefix.FindStringSubmatch(text); m != nil {
		line, _ = strconv.Atoi(m[1])
		text = text[len(m[0]):]
	}
	return line, text + Hint(text)
}

// Hint returns the likely fix, to be appended to a message that does not name one, or else "".
func Hint(message string) string {
	switch {
	case strings.Contains(message, "cannot start any token"):
		return "; indent with spaces, not tabs, and quote a value that starts with @, ` or %"
	case strings.Contains(message, "mapping values are not allowed"):
		return `; check the indentation, and quote a value that holds ": "`
	}
	return ""
}
