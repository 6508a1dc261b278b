package shell

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

// Edit gives a command a new argv.
type Edit struct {
	Command *action.Command
	Argv    []string
}

type replacement struct {
	span action.Span
	text string
}

// Quote returns text as one shell word.
func Quote(text string) string {
	plain := !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) && !strings.ContainsRune("-+=/.,:@%", r) })
	if plain && text != "" && !syntax.IsKeyword(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Splice applies edits to the line that their commands came from. Words that stay keep their source text.
func Splice(line string, edits []Edit) (string, error) {
	for _, edit := range edits {
		if len(edit.Command.Site.Words) == 0 {
			return "", errors.New("the command is put together when the line runs, so its text cannot be changed")
		}
		if len(edit.Argv) == 0 {
			return "", errors.New("the new argv is empty")
		}
	}
	return splice(line, edits, 0)
}

// quotes returns the strings that a command stands in, outermost first.
func quotes(site action.Site) (path []*action.Quote) {
	for q := site.Within; q != nil; q = q.Within {
		path = append(path, q)
	}
	slices.Reverse(path)
	return path
}

func splice(line string, edits []Edit, depth int) (string, error) {
	var changes []replacement
	inner := map[action.Span][]Edit{}
	for _, edit := range edits {
		if path := quotes(edit.Command.Site); len(path) > depth {
			inner[path[depth].Span] = append(inner[path[depth].Span], edit)
		} else if words := edit.Command.Site.Words; slices.ContainsFunc(words, func(s action.Span) bool { return s.End > len(line) }) {
			return "", errors.New("the command is not part of this line")
		} else {
			changes = append(changes, replacements(line, edit)...)
		}
	}
	for span, edits := range inner {
		text, err := splice(quotes(edits[0].Command.Site)[depth].Text, edits, depth+1)
		if err != nil {
			return "", err
		}
		changes = append(changes, replacement{span, Quote(text)})
	}
	slices.SortFunc(changes, func(a, b replacement) int {
		return cmp.Or(a.span.Start-b.span.Start, a.span.End-b.span.End, strings.Compare(a.text, b.text))
	})

	var out strings.Builder
	done, previous := 0, action.Span{Start: -1}
	for _, change := range slices.Compact(changes) { // A command in a loop is edited once for each pass.
		if change.span.Start < done || change.span == previous || change.span.End > len(line) {
			return "", errors.New("two rewrites change the same words in different ways")
		}
		out.WriteString(line[done:change.span.Start])
		out.WriteString(change.text)
		done, previous = change.span.End, change.span
	}
	return out.String() + line[done:], nil
}

// replacements changes the words between the common start and the common end of the old and the new argv.
func replacements(line string, edit Edit) []replacement {
	old, argv, spans := edit.Command.Argv, edit.Argv, edit.Command.Site.Words
	shared := func(i int) bool { return i > 0 && i < len(spans) && spans[i] == spans[i-1] } // as the words of {a,b} do
	head, tail := 0, 0
	for head < min(len(old), len(argv)) && old[head] == argv[head] {
		head++
	}
	for shared(head) {
		head--
	}
	for head+tail < min(len(old), len(argv)) && old[len(old)-1-tail] == argv[len(argv)-1-tail] {
		tail++
	}
	for tail > 0 && shared(len(old)-tail) {
		tail--
	}

	sources := map[string][]string{}
	for i := head; i < len(old)-tail; i++ {
		if !shared(i) && !shared(i+1) {
			sources[old[i]] = append(sources[old[i]], line[spans[i].Start:spans[i].End])
		}
	}
	var words []string
	for _, arg := range argv[head : len(argv)-tail] {
		if kept := sources[arg]; len(kept) > 0 {
			words, sources[arg] = append(words, kept[0]), kept[1:]
		} else {
			words = append(words, Quote(arg))
		}
	}
	text := strings.Join(words, " ")

	removed := slices.Compact(slices.Clone(spans[head : len(old)-tail]))
	switch {
	case len(removed) == 0 && text == "":
		return nil
	case len(removed) == 0 && head == 0:
		return []replacement{{action.Span{Start: spans[0].Start, End: spans[0].Start}, text + " "}}
	case len(removed) == 0:
		return []replacement{{action.Span{Start: spans[head-1].End, End: spans[head-1].End}, " " + text}}
	}
	// Each word is replaced by itself, since redirections may stand between them.
	changes := make([]replacement, len(removed))
	for i, span := range removed {
		if i == 0 && text != "" {
			changes[i] = replacement{span, text}
			continue
		}
		if head > 0 || i > 0 {
			span.Start = len(strings.TrimRight(line[:span.Start], " \t"))
			if strings.HasSuffix(line[:span.Start], `\`) {
				span.Start++
			}
		}
		changes[i] = replacement{span, ""}
	}
	return changes
}
