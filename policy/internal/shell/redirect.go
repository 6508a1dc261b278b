package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sayso-gate/sayso/policy/internal/action"
)

type redirection struct {
	kind    action.Kind
	target  word
	stdout  bool
	appends bool
}

// redirected walks a statement that has redirections.
func (a *analyzer) redirected(s *syntax.Stmt) (failed state) {
	files := make([]redirection, 0, 4)
	before, source, position := a.state, a.source, a.position
	mixed := false // standard output is not, or not only, what the command prints there
	for _, r := range s.Redirs {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		if name, ok := strings.CutPrefix(fd, "{"); ok {
			a.set(variable{name: strings.TrimSuffix(name, "}"), value: word{text: action.Token}})
		}
		if input, ok := a.hereText(r); ok {
			if fd == "" || fd == "0" {
				a.stdin = stream{text: input.text, known: !input.glob, from: input.from}
			}
			continue
		}
		target := a.target(r.Word)
		duplicates := strings.Trim(target.text, "0123456789-"+action.Token) == ""
		switch {
		case r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut || r.Op == syntax.DplIn:
			if fd == "" || fd == "0" {
				a.stdin = a.fileStream(target)
			}
			if r.Op != syntax.DplIn {
				files = append(files, redirection{kind: action.Read, target: target})
			}
			if r.Op == syntax.RdrInOut {
				files = append(files, redirection{kind: action.Write, target: target})
			}
		case r.Op == syntax.DplOut && duplicates:
			mixed = mixed || fd == "" || fd == "1"
		default:
			stdout := fd == "" || fd == "1"
			mixed = mixed || stdout
			files = append(files, redirection{action.Write, target, stdout, r.Op == syntax.AppOut || r.Op == syntax.AppAll})
		}
	}

	failed = a.command(s.Cmd)
	a.source, a.position = source, position
	for _, f := range files {
		for _, dir := range before.dirs {
			a.redirect(f, dir)
		}
	}
	if mixed {
		a.out = stream{from: a.out.from}
	}
	return a.merge(failed, before) // A redirection that fails skips the command.
}

func (a *analyzer) redirect(r redirection, dir string) {
	if !a.spend(len(a.out.text)) {
		return
	}
	for _, prefix := range [...]string{"/dev/tcp/", "/dev/udp/"} {
		if address, ok := strings.CutPrefix(r.target.text, prefix); ok {
			a.fetch(prefix[len("/dev/"):len("/dev/tcp")]+"://"+strings.Replace(address, "/", ":", 1), "CONNECT")
			return
		}
	}
	var content stream
	if r.stdout {
		content = a.out
	}
	a.file(r.kind, dir, r.target, action.File{Content: content.literal()})
	if r.kind == action.Write {
		a.remember(dir, r.target, content, r.appends)
	}
}

// madeFile is a file or a folder that the line makes.
type madeFile struct {
	texts  []string // everything that may be in it, since a write may sit in a branch
	from   []string
	folder bool
}

// remember notes what a file now holds, in case the line goes on to run it.
func (a *analyzer) remember(dir string, target word, content stream, appends bool) {
	name := action.Join(dir, target.text)
	if name == "" || strings.HasPrefix(name, "/dev/") {
		return
	}
	file := a.written[name]
	if !appends && len(file.texts) > 0 {
		file.texts = append(file.texts, "\n")
	}
	if content.known {
		file.texts = append(file.texts, content.text)
	}
	file.from = union(file.from, content.from)
	a.made(name, file)
}

func (a *analyzer) made(name string, file madeFile) {
	if a.written == nil {
		a.written = map[string]madeFile{}
	}
	a.written[name] = file
}

func (a *analyzer) fileStream(target word) stream {
	if isPipe(target.text) {
		return stream{from: union(a.stdin.from, target.from)}
	}
	return stream{file: target.text}
}

// isPipe reports whether name is a stream and not a file.
func isPipe(name string) bool {
	return name == "-" || name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/")
}

// target expands the word after a redirection operator.
func (a *analyzer) target(w *syntax.Word) word {
	if fields := a.appendFields(make([]word, 0, 1), w); len(fields) == 1 {
		return fields[0]
	}
	return unknownWord
}

// hereText returns the text of a here-document or a here-string.
func (a *analyzer) hereText(r *syntax.Redirect) (word, bool) {
	switch {
	case r.Op == syntax.WordHdoc:
		w := a.single(r.Word)
		w.text += "\n"
		return w, true
	case r.Op != syntax.Hdoc && r.Op != syntax.DashHdoc:
		return word{}, false
	case r.Hdoc == nil:
		return word{}, true
	}
	var body word
	if plain := r.Word.Lit(); plain == "" || strings.Contains(plain, `\`) {
		body.text = r.Hdoc.Lit() // A quoted delimiter switches expansion off.
		a.spend(len(body.text))
	} else {
		x := expansion{analyzer: a, whole: true}
		x.parts(r.Hdoc.Parts, inDocument)
		body = x.word()
	}
	if r.Op == syntax.DashHdoc {
		var text strings.Builder
		for line := range strings.Lines(body.text) {
			text.WriteString(strings.TrimLeft(line, "\t"))
		}
		body.text = text.String()
	}
	return body, true
}
