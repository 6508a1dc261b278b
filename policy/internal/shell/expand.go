package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

const (
	globCharacters = "*?["
	blanks         = " \t\n"
	substitutePipe = "/dev/fd/63"
)

// quoting says which characters a backslash escapes.
type quoting string

const (
	unquoted   quoting = ""
	inQuotes   quoting = "$`\\\""
	inDocument quoting = "$`\\"
)

// expansion builds the fields of one source word.
type expansion struct {
	*analyzer

	whole   bool // as in an assignment: no splitting, no globbing
	fields  []word
	current word
	rest    []byte // the current field's text, once it has more than one piece
	pieces  int
	open    bool // there is a current field, if only an empty one
}

// fields expands the words of a command.
func (a *analyzer) fields(words []*syntax.Word) []word {
	fields := carve(&a.room.words, len(words))
	for _, w := range words {
		fields = a.appendFields(fields, w)
	}
	return fields
}

func (a *analyzer) appendFields(fields []word, w *syntax.Word) []word {
	x := expansion{analyzer: a, fields: fields}
	for _, parts := range a.braces(w, make([][]syntax.WordPart, 0, 1)) {
		x.parts(parts, unquoted)
		x.flush()
	}
	span := action.Span{Start: int(w.Pos().Offset()), End: int(w.End().Offset())}
	for i := len(fields); i < len(x.fields); i++ {
		x.fields[i].span = span
	}
	return x.fields
}

// single expands a word that stays one word.
func (a *analyzer) single(w *syntax.Word) word {
	x := expansion{analyzer: a, whole: true}
	if w != nil {
		x.parts(w.Parts, unquoted)
	}
	return x.word()
}

func (x *expansion) write(text string) {
	if x.open = true; text == "" || !x.spend(len(text)) {
		return
	}
	switch x.pieces++; x.pieces {
	case 1:
		x.current.text = text
	case 2:
		x.rest = append(append(x.rest[:0], x.current.text...), text...)
	default:
		x.rest = append(x.rest, text...)
	}
}

func (x *expansion) word() word {
	w := x.current
	if x.pieces > 1 {
		w.text = string(x.rest)
		if w.listed { // "$found/x" is "/x" if nothing was found.
			w.text, w.glob, w.listed = action.Anything+w.text[strings.LastIndexByte(w.text, '/')+1:], false, false
		}
	}
	return w
}

func (x *expansion) flush() {
	if x.open && x.spend(stepCost) {
		x.fields = append(x.fields, x.word())
	}
	x.current, x.pieces, x.open = word{}, 0, false
}

func (x *expansion) parts(parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if q == unquoted && i == 0 {
				text = x.tilde(text, len(parts) == 1)
			}
			x.literal(text, q)
		case *syntax.SglQuoted:
			if p.Dollar {
				x.write(unescape(p.Value))
			} else {
				x.write(p.Value)
			}
		case *syntax.DblQuoted:
			x.open = x.open || len(p.Parts) == 0
			x.parts(p.Parts, inQuotes)
		case *syntax.ParamExp:
			x.parameter(p, q)
		case *syntax.CmdSubst:
			x.value(x.substitute(p), q)
		case *syntax.ProcSubst:
			x.current.from = union(x.current.from, x.process(p))
			x.write(substitutePipe)
		case *syntax.ArithmExp:
			if p.X != nil {
				x.arithmetic(p.X)
			}
			x.write(action.Token)
		case *syntax.ExtGlob:
			if strings.ContainsAny(p.Pattern.Value, "$`<>:+'\"") { // The parser does not look inside, and zsh runs *(e:cmd:).
				x.opaque()
			}
			x.write(action.Anything)
		default:
			x.opaque()
			x.write(action.Anything)
		}
	}
}

// tilde writes the folder that a leading ~ stands for, also after NAME=, and returns the rest of text.
func (x *expansion) tilde(text string, alone bool) string {
	at := strings.IndexByte(text, '~')
	if at < 0 || (at > 0 && (text[at-1] != '=' || !syntax.ValidName(text[:at-1]))) {
		return text
	}
	user, _, slash := strings.Cut(text[at+1:], "/")
	if (!slash && !alone) || strings.Contains(user, `\`) {
		return text
	}
	x.write(text[:at])
	switch {
	case user == "":
		x.write(x.variable("HOME").text)
	case user == "+":
		x.write(x.variable("PWD").text)
	case strings.Trim(user, "+-0123456789") == "":
		x.write(action.Anything)
	default:
		x.write(x.Places.Tilde("~" + user))
	}
	return text[at+1+len(user):]
}

func (x *expansion) literal(text string, q quoting) {
	for text != "" {
		plain, rest, escape := strings.Cut(text, `\`)
		if q == unquoted && !x.whole && isPattern(plain) {
			x.current.glob = true
		}
		if !escape || rest == "" {
			x.write(text)
			return
		}
		switch {
		case rest[0] == '\n':
			x.write(plain)
		case q == unquoted || strings.IndexByte(string(q), rest[0]) >= 0:
			x.write(plain)
			x.write(rest[:1])
		default:
			x.write(text[:len(plain)+2])
		}
		text = rest[1:]
	}
}

func isPattern(text string) bool {
	return strings.ContainsAny(text, globCharacters) && text != "["
}

// value adds the result of an expansion, which splits into fields unless it is quoted.
func (x *expansion) value(v word, q quoting) {
	add := func(text string) {
		x.current.glob, x.current.listed = x.current.glob || v.glob, x.current.listed || v.listed
		x.current.from = union(x.current.from, v.from)
		x.write(text)
	}
	if q != unquoted || x.whole {
		if v.listed && !x.whole && strings.Contains(v.text, "\n") {
			v = word{text: action.Anything, from: v.from}
		}
		add(v.text)
		return
	}
	if x.state.lookup("IFS") != nil {
		v = word{text: action.Anything, from: v.from}
	}
	for text := v.text; text != ""; {
		end := strings.IndexAny(text, blanks)
		if end == 0 {
			x.flush()
			text = text[1:]
			continue
		}
		if end < 0 {
			end = len(text)
		}
		x.current.loose = x.current.loose || strings.Contains(text[:end], action.Anything)
		x.current.glob = x.current.glob || isPattern(text[:end])
		add(text[:end])
		text = text[end:]
	}
}

// substitute walks $(...) and returns what it prints.
func (a *analyzer) substitute(p *syntax.CmdSubst) word {
	a.subshell(func() {
		a.fixed = a.fixed || p.Backquotes
		a.list(p.Stmts)
	})
	if p.TempFile || p.ReplyVar { // ${ cmd; } runs in the current shell.
		a.opaque()
	}
	w := a.out.word()
	w.text = strings.TrimRight(w.text, "\n")
	return w
}

// process walks <(...) or >(...) and returns the programs whose output it gives.
func (a *analyzer) process(p *syntax.ProcSubst) []string {
	a.subshell(func() {
		if p.Op == syntax.CmdOut {
			a.stdin = stream{from: a.stdin.from}
		}
		a.list(p.Stmts)
	})
	return a.out.from
}

// unescape reads the backslash escapes of $'...', echo -e and printf.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	if strings.Contains(text, `\c`) {
		return action.Anything
	}
	plain, _, err := expand.Format(&expand.Config{}, text, nil)
	if err != nil {
		return action.Anything
	}
	return plain
}

// braces appends the words that brace expansion makes of w.
func (a *analyzer) braces(w *syntax.Word, words [][]syntax.WordPart) [][]syntax.WordPart {
	const maxBraces = 64
	count := 0
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	if count == 0 {
		return append(words, w.Parts)
	}
	if count > maxBraces {
		a.exceedf("a word has more than %d braces", maxBraces)
		return words
	}
	split := syntax.Word{Parts: slices.Clone(w.Parts)}
	syntax.SplitBraces(&split)
	return append(words, a.alternatives(split.Parts)...)
}

func (a *analyzer) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	at := slices.IndexFunc(parts, func(p syntax.WordPart) bool { _, ok := p.(*syntax.BraceExp); return ok })
	if at < 0 {
		return [][]syntax.WordPart{joinLiterals(parts)}
	}
	brace, _ := parts[at].(*syntax.BraceExp)
	choices := brace.Elems
	if brace.Sequence {
		gap := action.Anything
		if strings.Trim(choices[0].Lit(), "0123456789") == "" {
			gap = action.Token
		}
		choices = []*syntax.Word{{Parts: []syntax.WordPart{&syntax.Lit{Value: gap}}}}
	}
	var words [][]syntax.WordPart
	for _, choice := range choices {
		if !a.spend((len(parts) + len(choice.Parts)) * stepCost) {
			return nil
		}
		words = append(words, a.alternatives(slices.Concat(parts[:at], choice.Parts, parts[at+1:]))...)
	}
	return words
}

// joinLiterals joins the literals at the start of a word, so that a tilde is seen with what follows it.
func joinLiterals(parts []syntax.WordPart) []syntax.WordPart {
	var text strings.Builder
	for len(parts) > 0 {
		lit, ok := parts[0].(*syntax.Lit)
		if !ok {
			break
		}
		text.WriteString(lit.Value)
		parts = parts[1:]
	}
	return append([]syntax.WordPart{&syntax.Lit{Value: text.String()}}, parts...)
}
