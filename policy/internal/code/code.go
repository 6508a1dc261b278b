// Package code tells what a piece of inline code may do, without running it.
//
// It reads tokens, not meaning, and errs towards finding too much. It is meant to tell an everyday one-liner
// from one that reaches out of the process; it does not see inside the modules that the code imports.
package code

import (
	"slices"
	"strings"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// What code may do beyond the files that a report names.
const (
	process = "process"
	deletes = "delete"
	writes  = "write"
	network = "network"
	eval    = "eval" // it runs code, or reaches functions, that cannot be seen
	env     = "env"  // it reads the whole environment, or a variable that may be a secret
)

// maxFindings bounds the files and lines of a report. Code with more gets the eval trait.
const maxFindings = 256

// Report is what a piece of code may do.
type Report struct {
	Traits []string
	Files  []File
	Lines  []string // shell lines that it is seen to run
}

// File is an effect on a path, which holds [action.Anything] where it is unknown.
type File struct {
	Kind      action.Kind
	Path      string
	Recursive bool
}

// Scan reports on code in one of the table's languages. Of any other, nothing is known.
func Scan(language, text string) Report {
	var r Report
	switch language {
	case "python":
		scanPython(&r, text)
	case "javascript":
		scanJavaScript(&r, text)
	case "awk":
		scanAwk(&r, text)
	case "sed":
		scanSed(&r, text)
	case "sql":
		scanSQL(&r, text)
	case "perl":
		scanPerl(&r, text)
	case "ruby":
		scanWords(&r, text, rubyWords)
	case "php":
		scanPHP(&r, text)
	default:
		r.trait(eval)
	}
	return r
}

func (r *Report) trait(name string) {
	if name != "" && !slices.Contains(r.Traits, name) {
		r.Traits = append(r.Traits, name)
	}
}

func (r *Report) file(kind action.Kind, recursive bool, paths ...string) {
	for _, path := range paths {
		switch f := (File{kind, path, recursive}); {
		case strings.Contains(path, "://"):
			r.trait(network)
		case len(r.Files) >= maxFindings:
			r.trait(eval)
		case path != "" && !slices.Contains(r.Files, f):
			r.Files = append(r.Files, f)
		}
	}
}

func (r *Report) line(text string) {
	if len(r.Lines) < maxFindings && strings.Trim(text, action.Anything+" ") != "" {
		r.Lines = append(r.Lines, text)
	}
}

// mayRead notes a literal that the code may open, since some read has a path that could not be traced.
func (r *Report) mayRead(literal string) {
	const maxPath = 256
	if len(literal) > 1 && len(literal) < maxPath && strings.ContainsAny(literal, "./") && !strings.ContainsAny(literal, " \t\n:*?[\\") {
		r.file(action.Read, false, literal)
	}
}

// traitsOf turns lists of words, each under its trait, into a lookup by word.
func traitsOf(lists map[string]string) map[string]string {
	traits := map[string]string{}
	for trait, words := range lists {
		for word := range strings.FieldsSeq(words) {
			traits[word] = trait
		}
	}
	return traits
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// secretName reports whether an environment variable's name suggests a credential.
func secretName(name string) bool {
	name = strings.ToUpper(name)
	return !action.Known(name) || slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "DSN", "_URL"},
		func(part string) bool { return strings.Contains(name, part) })
}
