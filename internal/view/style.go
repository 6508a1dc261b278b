// Package view words approvals and decisions for a terminal.
//
// Everything that it takes from the API is made safe to show first, so the only escape sequences in
// its output are its own colours. Write that through [Writer], which drops them where they are unwanted.
package view

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A Style is a colour or weight. The 16 basic colours follow the user's light or dark theme.
type Style string

// The styles in use.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Cyan    Style = "36"
)

// Paint returns text, which must be safe to show, in the style.
func (s Style) Paint(text string) string {
	if s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// Writer passes colours on to a terminal, and drops them for a pipe, a file or NO_COLOR.
func Writer(w io.Writer) io.Writer { return WriterVia(w, w) }

// WriterVia is [Writer] for text that reaches w through a buffer.
func WriterVia(w, buffer io.Writer) io.Writer {
	return &colorprofile.Writer{Forward: buffer, Profile: colorprofile.Detect(w, os.Environ())}
}

// Width returns the width of the terminal that w writes to, or 0 if it is not one.
func Width(w io.Writer) int {
	if file, ok := w.(interface{ Fd() uintptr }); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			return width
		}
	}
	return 0
}

// Fit cuts a line, which may be painted, to width columns. A width of 0 means any.
func Fit(line string, width int) string {
	if width <= 0 {
		return line
	}
	return ansi.Truncate(line, width, "…")
}

// Pad fills a line, which may be painted, to width columns.
func Pad(line string, width int) string {
	return line + strings.Repeat(" ", max(0, width-ansi.StringWidth(line)))
}
