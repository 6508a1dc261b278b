package demo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/view"
)

const (
	margin   = "   "
	maxWidth = 100
)

// A stage prints the demo and reads its audience's answers.
type stage struct {
	out    io.Writer
	err    error // the first failure to write
	width  int   // of the text inside the margin
	scenes int
	wait   func()
	typed  chan string // lines from the person; nil if there is none
}

func newStage(ctx context.Context, config Config) *stage {
	s := &stage{out: view.Writer(config.Out), width: maxWidth - len(margin)}
	if width := view.Width(config.Out); width > 0 {
		s.width = min(s.width, width-len(margin))
	}
	s.wait = func() {
		select {
		case <-ctx.Done():
		case <-time.After(config.Pause):
		}
	}
	if config.In != nil {
		s.typed = make(chan string)
		go read(ctx, config.In, s.typed)
	}
	return s
}

func read(ctx context.Context, in io.Reader, lines chan<- string) {
	defer close(lines)
	for scanner := bufio.NewScanner(in); scanner.Scan(); {
		select {
		case lines <- strings.ToValidUTF8(strings.TrimSpace(scanner.Text()), ""):
		case <-ctx.Done():
			return
		}
	}
}

func (s *stage) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.out, text)
	}
}

// say prints a line that is safe to show.
func (s *stage) say(line string) { s.write(strings.TrimRight(margin+line, " ") + "\n") }

func (s *stage) title(lines ...string) {
	s.write("\n" + view.Reverse.Paint(" sayso demo ") + "\n\n" + strings.Join(lines, "\n") + "\n")
}

func (s *stage) heading(text string) { s.write("\n" + view.Bold.Paint(text) + "\n\n") }

func (s *stage) scene(text string) {
	s.wait()
	s.scenes++
	s.heading(fmt.Sprintf("%d. %s", s.scenes, text))
}

func (s *stage) command(text string) { s.say(view.Faint.Paint("agent $ ") + text) }

func (s *stage) verdict(v saysov1.Verdict, detail string) {
	s.say(view.Faint.Paint("sayso   ") + view.VerdictStyle(v).Paint(strings.ToUpper(view.Word(v))) + "  " + card.Line(detail))
}

func (s *stage) quote(heading, text string) {
	if text == "" {
		return
	}
	s.say(view.Faint.Paint(heading + ":"))
	text = strings.ReplaceAll(card.Safe(strings.TrimSpace(text)), "\t", "    ")
	for line := range strings.SplitSeq(ansi.Wrap(text, s.width-2, ""), "\n") {
		s.say(view.Faint.Paint("│ ") + line)
	}
}

func (s *stage) approval(a *saysov1.Approval) {
	sheet := view.Sheet{Width: s.width}
	sheet.Brief(a)
	for _, line := range slices.Concat([]string{""}, sheet.Lines, []string{""}) {
		s.say(line)
	}
}

func (s *stage) decision(d *saysov1.Decision) {
	title := card.Line(d.GetTitle())
	if d.GetPhase() == saysov1.Phase_PHASE_RESULT {
		title = view.Faint.Paint("result of ") + title
	}
	verdict := view.VerdictStyle(d.GetVerdict()).Paint(view.Word(d.GetVerdict()))
	s.say(view.Fit(view.Pad(verdict, 9)+view.Faint.Paint(view.Pad(view.Word(d.GetDecidedBy()), 9))+title, s.width))
}

func (s *stage) next(command, purpose string) {
	s.say(view.Pad(view.Cyan.Paint(command), 32) + purpose)
}

// hints words pairs of key and meaning.
func hints(pairs ...string) string {
	var text strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		text.WriteString(view.Cyan.Paint(pair[0]) + " " + pair[1] + "   ")
	}
	return text.String()
}

// prompt returns the next line that the person types, or [io.EOF] if they have gone.
func (s *stage) prompt(ctx context.Context, question string) (string, error) {
	s.say(question)
	s.write(margin + "> ")
	select {
	case line, ok := <-s.typed:
		if ok {
			return line, nil
		}
		s.write("\n")
		return "", io.EOF
	case <-ctx.Done():
		s.write("\n")
		return "", ctx.Err()
	}
}
