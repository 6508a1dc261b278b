package secret

import "strings"

// assignment records the value given to the name text[start:end], in any of these shapes:
//
//	NAME=value    name = "value"    "name": "value"    name: value    --name value    <name>value
func (s *scanner) assignment(start, end int, r role) {
	if r == roleNone {
		return
	}
	text := s.text
	from, in := separator(text, start, end)
	if r == roleBearer && byteAt(text, end) == ' ' {
		from, in = end+1, bare
	}
	if from < 0 || !s.mayRead(from) {
		return
	}
	if byteAt(text, from) == '\\' {
		from++
	}
	to := 0
	if quote := byteAt(text, from); quote == '"' || quote == '\'' {
		from++
		to, in = quotedEnd(text, from, quote), max(in, quoted)
	} else {
		to = bareEnd(text, start, from)
	}
	s.markRead(to)
	// A value that is called or indexed is code.
	if c := byteAt(text, to); c != '(' && c != '[' {
		s.value(from, to, r, in)
	}
}

// separator returns where the value begins after the name text[start:end], or -1 if none does.
func separator(text string, start, end int) (int, setting) {
	name := text[start:end]
	flag := start >= 2 && text[start-2:start] == "--"
	switch next := byteAt(text, end); {
	case next == '=' && byteAt(text, end+1) != '=' && byteAt(text, end+1) != '>':
		if before := byteAt(text, start-1); flag || before == '?' || before == '&' || before == ';' || classesOf(name)&lower == 0 {
			return end + 1, variable
		}
		return end + 1, bare
	case next == '>' && byteAt(text, start-1) == '<':
		return end + 1, quoted
	case next == ' ' && flag && classesOf(name)&upper == 0:
		return end + 1, bare
	}
	i := end
	for _, closer := range []string{`\`, `"'`, `]`} {
		if strings.IndexByte(closer, byteAt(text, i)) >= 0 {
			i++
		}
	}
	i = run(text, i, blank)
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "==") || strings.HasPrefix(rest, "::"):
		return -1, bare
	case strings.HasPrefix(rest, ":=") || strings.HasPrefix(rest, "=>"):
		return run(text, i+2, blank), bare
	case strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, ":"):
		return run(text, i+1, blank), bare
	}
	return -1, bare
}

// quotedEnd returns the end of a string's first word, or of the string.
func quotedEnd(text string, from int, quote byte) int {
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case c == quote || c <= ' ':
			return i
		case c == '\\' && byteAt(text, i+1) != '\\':
			return i
		case c == '\\':
			i++
		}
	}
	return len(text)
}

// bareEnd returns the end of a value that has no quotes. On a line of an env file, which holds
// one upper-case assignment and nothing else, even brackets and semicolons belong to it.
func bareEnd(text string, name, from int) int {
	if c := byteAt(text, name-1); c < ' ' && text[from-1] == '=' && classesOf(text[name:from])&(lower|blank) == 0 {
		end := run(text, from, literal|shellSign|delimiter)
		if c := byteAt(text, end); (c == 0 || c == '\n' || c == '\r') && text[end-1] != ';' {
			return end
		}
	}
	return from + len(strings.TrimRight(text[from:run(text, from, literal|shellSign)], ".:"))
}

// value records text[from:to], the first word of a value, if it is a secret.
func (s *scanner) value(from, to int, r role, in setting) {
	text := s.text
	switch {
	case r == roleCookie:
		s.cookies(from)
	case s.token(from):
	case byteAt(text, to) == ' ' && equalsAny(text[from:to], schemes):
		s.credential(to + 1)
	case byteAt(text, to) == ' ' && (byteAt(text, from-1) == '"' || byteAt(text, from-1) == '\''):
		// Several words are prose, or a command.
	case secretValue(text[from:to], r, in):
		s.add(from, to, r.kind())
	}
}

var schemes = []string{"bearer", "basic", "token", "bot", "apikey", "negotiate"}

// credential records what follows the scheme of an authorization header.
func (s *scanner) credential(from int) {
	to := run(s.text, from, literal)
	s.markRead(to)
	value := s.text[from:to]
	seen := classesOf(value)
	if !s.token(from) && len(value) >= 8 && !placeholder(value) && !expression(value, seen, quoted) &&
		(seen&(digit|base64Sign) != 0 || classesOf(value[1:])&letter == letter || len(value) >= 20) {
		s.add(from, to, kindToken)
	}
}

// cookies records the values in "a=1; b=2" that could identify a session.
func (s *scanner) cookies(from int) {
	text := s.text
	for {
		equals := run(text, from, word|dot)
		if equals == from || byteAt(text, equals) != '=' {
			return
		}
		to := run(text, equals+1, literal)
		s.markRead(to)
		name, value := text[from:equals], text[equals+1:to]
		session := containsFold(name, "sess") || containsFold(name, "sid") || roleOf(name) != roleNone
		if !s.token(equals+1) && !placeholder(value) && (len(value) >= 16 && generated(value) || session && passwordLike(value)) {
			s.add(equals+1, to, roleCookie.kind())
		}
		if byteAt(text, to) != ';' {
			return
		}
		from = run(text, to+1, blank)
	}
}
