package shell

import (
	"io"
	"runtime"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

type parser struct {
	*syntax.Parser

	rest    string
	started bool
}

var parsers = sync.Pool{New: func() any { return &parser{Parser: syntax.NewParser()} }}

func parse(text string) (*syntax.File, error) {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.rest, p.started = text, false
	return p.Parse(p, "")
}

// Read feeds the parser, which recurses without a limit of its own. It asks for a kilobyte at a time,
// so this is the place to stop it before a megabyte of "(" exhausts the stack.
func (p *parser) Read(buf []byte) (int, error) {
	const maxFrames = 2000
	if p.rest == "" {
		return 0, io.EOF
	}
	var pc [1]uintptr
	if p.started && runtime.Callers(maxFrames, pc[:]) > 0 {
		return 0, ErrLimit
	}
	n := copy(buf, p.rest)
	p.rest, p.started = p.rest[n:], true
	return n, nil
}
