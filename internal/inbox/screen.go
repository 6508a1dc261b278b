package inbox

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/view"
)

const maxListRows = 6

func (m *model) View() tea.View {
	top, bottom, height := m.top(), m.bottom(), m.cardHeight()
	first := max(0, min(m.scroll, len(m.card)-height))
	last := min(len(m.card), first+height)
	body := make([]string, height)
	copy(body, m.card[first:last])
	if m.current == nil && m.online && height > 1 {
		body[1] = view.Faint.Paint("  Nothing is waiting. Calls that need you will appear here.")
	}
	rule := m.rule("")
	if more := len(m.card) - last; more > 0 {
		rule = m.rule(view.Yellow.Paint(fmt.Sprintf("%d more lines: space or PgDn", more)))
	} else if first > 0 {
		rule = m.rule(view.Faint.Paint("end; PgUp goes back"))
	}

	lines := slices.Concat(top, body, []string{rule}, bottom)
	for i, line := range lines {
		lines[i] = view.Fit(line, m.width)
	}
	screen := tea.NewView(strings.Join(lines, "\n"))
	screen.AltScreen = true
	screen.WindowTitle = fmt.Sprintf("(%d) sayso", len(m.waiting))
	return screen
}

func (m *model) cardHeight() int { return max(1, m.height-len(m.top())-len(m.bottom())-1) }

// top is the title bar and the part of the list around the current card.
func (m *model) top() []string {
	state := view.Faint.Paint(card.Line(m.server))
	if !m.online {
		state = view.Red.Paint("connecting to " + card.Line(m.server) + "…")
	}
	lines := []string{fmt.Sprintf("%s  %d waiting  %s", view.Reverse.Paint(" sayso "), len(m.waiting), state)}

	now := m.clock().Add(m.skew)
	rows := min(len(m.waiting), maxListRows, m.height/6)
	at := m.index(m.current.GetId())
	first := max(0, min(at-rows/2, len(m.waiting)-rows))
	for i, a := range m.waiting[first : first+rows] {
		marker, style := "  ", view.Plain
		if first+i == at {
			marker, style = view.Cyan.Paint("▸ "), view.Bold
		}
		lines = append(lines, marker+
			view.Faint.Paint(view.Pad(view.Span(a.GetDeadline().AsTime().Sub(now)), 8))+
			view.Pad(view.Fit(card.Line(a.GetCaller().GetName()), 14), 16)+
			style.Paint(card.Line(card.Clip(a.GetTitle(), m.width))))
	}
	return append(lines, m.rule(view.Deadline(m.current, now)))
}

func (m *model) rule(label string) string {
	if label != "" {
		label = view.Faint.Paint("── ") + label + " "
	}
	return label + view.Faint.Paint(strings.Repeat("─", max(0, m.width-ansi.StringWidth(label))))
}

// bottom is the last notice and whatever the current mode asks for.
func (m *model) bottom() []string {
	lines := m.wrapped(m.notice)
	a := m.current
	if a != nil && (len(a.GetAnswers()) > 0 || a.GetHeldBy() != nil || !view.Open(a)) && m.mode != typingReason && !m.sending {
		lines = append(lines, m.wrapped(view.Yellow.Paint("This one: "+card.Line(card.Clip(view.Status(a), 2*m.width))))...)
	}
	switch {
	case m.mode == typingNote:
		return slices.Concat(lines, []string{"A note for the model:", m.input.View()}, m.keys("enter", "approve", "esc", "back"))
	case m.mode == typingReason && view.Open(a):
		return slices.Concat(lines, []string{"Why not? The agent waits for your words, and nobody can approve meanwhile.", m.input.View()},
			m.keys("enter", "reject with this reason", "esc", "reject without one"))
	case m.mode == typingReason:
		return slices.Concat(lines, []string{"Already " + card.Line(view.Status(a)) + ". A reason for your own rejection still reaches the agent.", m.input.View()},
			m.keys("enter", "send", "esc", "back"))
	case m.mode == choosingGrant:
		return slices.Concat(lines, m.wrapped("Approve, and stop asking about: "+view.Bold.Paint(card.Line(view.Offer(a, m.grantWidth())))), m.grantKeys())
	case a == nil:
		return append(lines, m.keys("q", "quit")...)
	case !view.Open(a):
		return append(lines, m.keys("enter", "next", "q", "quit")...)
	default:
		return append(lines, m.answerKeys()...)
	}
}

func (m *model) answerKeys() []string {
	var keys []string
	if m.current.GetCanApprove() {
		keys = append(keys, "a", "approve", "n", "with a note", "e", "edit")
		if len(m.current.GetOffers()) > 0 {
			keys = append(keys, "g", "grant")
		}
	}
	return m.keys(append(keys, "r", "reject with a reason", "x", "reject", "↑↓", "move", "q", "quit")...)
}

func (m *model) grantKeys() []string {
	var keys []string
	if m.current.GetCall().GetSessionId() != "" {
		keys = append(keys, "s", "this session")
	}
	keys = append(keys, "h", "an hour", "d", "a day", "u", "until revoked")
	if len(m.current.GetOffers()) > 1 {
		keys = append(keys, "w", "wider or narrower")
	}
	return m.keys(append(keys, "esc", "back")...)
}

// keys lays out pairs of key and meaning in as few lines as fit.
func (m *model) keys(pairs ...string) []string {
	lines := []string{""}
	for pair := range slices.Chunk(pairs, 2) {
		hint := view.Cyan.Paint(pair[0]) + " " + pair[1] + "   "
		if last := len(lines) - 1; ansi.StringWidth(lines[last]+hint) <= m.width {
			lines[last] += hint
		} else {
			lines = append(lines, hint)
		}
	}
	return lines
}

func (m *model) wrapped(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(ansi.Wrap(text, m.width, ""), "\n")
}
