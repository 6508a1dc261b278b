// Package rpctest lets a test play one side of a JSON-RPC conversation, a line at a time.
package rpctest

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/internal/jsonline"
	"github.com/sayso-gate/sayso/internal/testenv"
)

// A Side is the test's end of a conversation. Its methods are for one goroutine.
type Side struct {
	tb    testing.TB
	out   io.WriteCloser
	lines chan string
}

// New returns the side that reads in and writes out.
func New(tb testing.TB, in io.Reader, out io.WriteCloser) *Side {
	s := &Side{tb: tb, out: out, lines: make(chan string, 4096)}
	go func() {
		defer close(s.lines)
		for lines := jsonline.NewReader(in, 64<<20); ; {
			line, err := lines.Next()
			if err != nil {
				return
			}
			s.lines <- string(line)
		}
	}()
	return s
}

// Send writes a line.
func (s *Side) Send(line string) {
	s.tb.Helper()
	if _, err := io.WriteString(s.out, line+"\n"); err != nil {
		s.tb.Fatalf("sending %.200s: %v", line, err)
	}
}

// Close ends what this side says.
func (s *Side) Close() { s.out.Close() }

// Next returns the next line, which must hold every one of the texts.
func (s *Side) Next(texts ...string) string {
	s.tb.Helper()
	return s.Until("", texts...)
}

// Until passes over lines until one holds mark, and returns it. That line must hold every one of the texts.
func (s *Side) Until(mark string, texts ...string) string {
	s.tb.Helper()
	var passed []string
	for late := time.After(2 * testenv.Patience); ; {
		select {
		case line, open := <-s.lines:
			if !open {
				s.tb.Fatalf("the other side ended before it sent %s %q, after %.500q", mark, texts, passed)
			}
			if strings.Contains(line, mark) {
				Want(s.tb, line, texts...)
				return line
			}
			passed = append(passed, line)
		case <-late:
			s.tb.Fatalf("the other side did not send %s %q, but %.500q", mark, texts, passed)
		}
	}
}

// Want checks that got holds every one of the texts, and none of those that begin with "!".
func Want(tb testing.TB, got string, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		if wanted, negated := strings.CutPrefix(text, "!"); strings.Contains(got, wanted) == negated {
			tb.Errorf("want %q in:\n%.3000s", text, got)
		}
	}
}
