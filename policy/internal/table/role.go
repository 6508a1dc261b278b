package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Word is a set of the words that make up a role.
type Word uint64

// The words of a role. docs/actions.md says what each means.
const (
	Value Word = 1 << iota
	Read
	Write
	Delete
	Fetch
	Method
	Cwd
	Env
	Script
	Shell
	Code
	Wrapped // "command"

	Switch
	Dry
	Recursive
	Optional
	Pair
	First
	Last
	Into
	At
	Known
	Remote
	Opaque
	Many // "..."

	Content
	Patch
	URLs
	Glob
	Cosmetic

	// Valued holds the words that make a flag take a value.
	Valued = Switch - 1
	// Paths holds the words that are effects on a path.
	Paths = Read | Write | Delete
)

var (
	programWords = map[string]Word{
		"value": Value, "read": Read, "write": Write, "delete": Delete, "fetch": Fetch, "method": Method, "cwd": Cwd,
		"env": Env, "script": Script, "shell": Shell, "command": Wrapped, "switch": Switch, "dry": Dry,
		"recursive": Recursive, "optional": Optional, "pair": Pair, "first": First, "last": Last, "into": Into,
		"at": At, "known": Known, "remote": Remote, "opaque": Opaque,
	}
	toolWords = map[string]Word{
		"value": Value, "read": Read, "write": Write, "delete": Delete, "fetch": Fetch, "method": Method, "cwd": Cwd,
		"shell": Shell, "recursive": Recursive, "optional": Optional, "remote": Remote, "content": Content,
		"patch": Patch, "urls": URLs, "glob": Glob, "cosmetic": Cosmetic,
	}
	languages = []string{"shell", "python", "javascript", "ruby", "perl", "php", "awk", "sed", "sql", "other"}
)

// Role says what a flag, an operand or a tool's argument does.
type Role struct {
	Words    Word
	Class    string
	Language string
	Method   string
	Operands *Role // replaces the role of the Many operands
}

// Has reports whether the role has any of the words.
func (r *Role) Has(words Word) bool { return r.Words&words != 0 }

func (t *Table) parseRole(text string, words map[string]Word) (Role, error) {
	var role Role
	text, operands, changes := strings.Cut(text, "operands=")
	if changes {
		inner, err := t.parseRole(strings.TrimSuffix(operands, "..."), words)
		if err != nil {
			return role, err
		}
		role.Operands = &inner
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '+' }) {
		var err error
		switch key, value, _ := strings.Cut(word, "="); {
		case words[word] != 0:
			role.Words |= words[word]
		case key == "class":
			role.Class, err = value, t.checkClass(value)
		case key == "code":
			role.Words |= Code
			role.Language, err = value, checkLanguage(value)
		case key == "method":
			role.Method = value
		default:
			err = fmt.Errorf("unknown role %q; use class=NAME, code=LANGUAGE or one of: %s", word, list(words))
		}
		if err != nil {
			return role, err
		}
	}
	if role.Has(Switch) && role.Has(Valued) {
		return role, errors.New("a switch takes no value; drop one of the two words")
	}
	if role.Has(Pair|Optional) && !role.Has(Valued) {
		role.Words |= Value
	}
	return role, nil
}

func (t *Table) checkClass(name string) error {
	if t.ranks[name] == 0 {
		return fmt.Errorf("unknown class %q; add it under classes, or use one of: %s", name, list(t.ranks))
	}
	return nil
}

func checkLanguage(name string) error {
	if !slices.Contains(languages, name) {
		return fmt.Errorf("unknown language %q; use one of: %s", name, strings.Join(languages, ", "))
	}
	return nil
}

func list[V any](m map[string]V) string { return strings.Join(slices.Sorted(maps.Keys(m)), ", ") }
