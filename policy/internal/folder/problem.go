package folder

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sayso-gate/sayso/internal/yamlerr"
)

// Problem is a fault in a file.
type Problem struct {
	File    string
	Line    int
	Message string
	Warning bool
}

// Problemf returns a problem that is more than a warning.
func Problemf(file string, line int, format string, args ...any) Problem {
	return Problem{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// YAMLProblems turns an error of the YAML decoder into problems with line numbers.
func YAMLProblems(file string, err error) []Problem {
	messages := []string{err.Error()}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		messages = typeErr.Errors
	}
	problems := make([]Problem, len(messages))
	for i, message := range messages {
		line, text := yamlerr.Split(message)
		problems[i] = Problem{File: file, Line: line, Message: text}
	}
	return problems
}

// Suggest returns "; did you mean X?" for the choice nearest to a word, or "" if none is near.
func Suggest(word string, choices []string) string {
	if nearest := Nearest(word, choices, max(1, min(3, len(word)/3))); nearest != "" {
		return fmt.Sprintf("; did you mean %s?", nearest)
	}
	return ""
}

// Nearest returns the choice that the fewest edits, at most limit, make of a word, or "".
func Nearest(word string, choices []string, limit int) string {
	nearest := ""
	for _, choice := range choices {
		if d := distance(strings.ToLower(word), choice); d <= limit {
			nearest, limit = choice, d-1
		}
	}
	return nearest
}

// distance counts insertions, deletions, changes and swaps of neighbours.
func distance(a, b string) int {
	before, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		before, previous, row = previous, row, before
		row[0] = i + 1
		for j := range len(b) {
			change := 1
			if a[i] == b[j] {
				change = 0
			}
			row[j+1] = min(previous[j]+change, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], before[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
