package view

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
)

const (
	labelWidth = 11
	minWidth   = 10
)

// A Sheet collects labelled fields and quoted blocks, wrapped to a width. It takes any text.
// A field's text is indented and a block's sits behind a bar, so neither can pass for a label.
type Sheet struct {
	Width int // 0 means no wrapping
	Lines []string
}

// String returns the lines, each with its newline.
func (s *Sheet) String() string { return strings.Join(s.Lines, "\n") + "\n" }

// Field adds labelled text, unless it is empty. Each of texts begins a new line.
func (s *Sheet) Field(label string, style Style, texts ...string) {
	for _, text := range texts {
		if text == "" {
			continue
		}
		line := card.Line(text)
		if s.Width > 0 {
			line = ansi.Wrap(line, max(minWidth, s.Width-labelWidth), "")
		}
		for part := range strings.SplitSeq(line, "\n") {
			s.Lines = append(s.Lines, Faint.Paint(Pad(label, labelWidth))+style.Paint(part))
			label = ""
		}
	}
}

// Block adds text under a heading, unless it is empty. Every character stays, spaces included.
func (s *Sheet) Block(heading, text string) {
	s.block(heading, text, func(string) Style { return Plain })
}

func (s *Sheet) block(heading, text string, styleOf func(line string) Style) {
	if text == "" {
		return
	}
	s.Lines = append(s.Lines, "", Fit(Faint.Paint(card.Line(heading)), s.Width))
	for line := range strings.SplitSeq(card.Safe(strings.TrimSuffix(text, "\n")), "\n") {
		style, bar := styleOf(line), "│ "
		line = strings.ReplaceAll(line, "\t", "    ")
		if s.Width > 0 {
			line = ansi.Hardwrap(line, max(minWidth, s.Width-2), true)
		}
		for part := range strings.SplitSeq(line, "\n") {
			s.Lines = append(s.Lines, Faint.Paint(bar)+style.Paint(part))
			bar = "┆ " // A wrapped line is not a new command.
		}
	}
}

func (s *Sheet) diff(text string) {
	s.block("Diff", text, func(line string) Style {
		switch {
		case strings.HasPrefix(line, "+"):
			return Green
		case strings.HasPrefix(line, "-"):
			return Red
		case strings.HasPrefix(line, "@@"):
			return Cyan
		default:
			return Plain
		}
	})
}

func (s *Sheet) result(heading string, result *saysov1.ToolResult) {
	s.Block(heading, ResultText(result))
}

// ResultText joins the parts of a result. The text is not yet safe to show.
func ResultText(result *saysov1.ToolResult) string {
	var texts []string
	for _, part := range result.GetParts() {
		if text := part.GetText() + string(part.GetRawText()); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// arguments lays a JSON object out a member a line, in its own order, with strings unquoted so that
// a script reads as a script. Anything else is returned as it is.
func arguments(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') || !json.Valid([]byte(text)) {
		return text
	}
	var out strings.Builder
	for decoder.More() {
		var raw json.RawMessage
		token, err := decoder.Token()
		if err != nil || decoder.Decode(&raw) != nil {
			return text
		}
		name, _ := token.(string)
		out.WriteString(card.Line(name) + ":" + member(raw) + "\n")
	}
	return out.String()
}

func member(raw json.RawMessage) string {
	var value string
	if raw[0] == '"' && json.Unmarshal(raw, &value) == nil {
		if !strings.Contains(value, "\n") {
			return " " + value
		}
		return "\n  " + strings.ReplaceAll(strings.TrimSuffix(value, "\n"), "\n", "\n  ")
	}
	// Indenting deeply nested input would multiply its size.
	var indented bytes.Buffer
	if len(raw) > 4096 || json.Indent(&indented, raw, "", "  ") != nil {
		return " " + string(raw)
	}
	return " " + indented.String()
}
