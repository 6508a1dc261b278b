package inbox

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/view"
)

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	key := msg.String()
	switch {
	case key == "ctrl+c" && m.mode == typingReason && !m.quitting:
		// A hold cannot be undone, so the agent is spared the wait for it to run out.
		if m.quitting = true; !m.sending {
			return m.reject("")
		}
	case key == "ctrl+c":
		return tea.Quit
	case m.sending:
		return nil
	case key == "pgdown" || key == "space" && m.mode == browsing:
		m.scrollBy(m.cardHeight() - 1)
	case key == "pgup":
		m.scrollBy(1 - m.cardHeight())
	case m.mode == choosingGrant:
		return m.pressForGrant(key)
	case m.mode != browsing:
		return m.pressInText(msg)
	case key == "q":
		return tea.Quit
	case key == "j" || key == "down" || key == "tab" || key == "enter" && !view.Open(m.current):
		m.notice = ""
		m.move(1)
	case key == "k" || key == "up" || key == "shift+tab":
		m.notice = ""
		m.move(-1)
	case m.clock().Sub(m.shown) < readingTime:
		m.shown = m.clock() // A key that is held down never gets through.
	case view.Open(m.current):
		return m.pressAnswer(key)
	}
	return nil
}

func (m *model) scrollBy(lines int) {
	m.scroll = max(0, min(m.scroll+lines, len(m.card)-m.cardHeight()))
}

func (m *model) pressAnswer(key string) tea.Cmd {
	m.revision = m.current.GetRevision()
	switch {
	case key == "x":
		return m.reject("")
	case key == "r":
		m.enterMode(typingReason)
		return m.hold()
	case !m.current.GetCanApprove():
	case key == "a":
		return m.send(m.approval())
	case key == "n":
		m.enterMode(typingNote)
	case key == "e":
		return m.edit()
	case key == "g" && len(m.current.GetOffers()) > 0:
		m.enterMode(choosingGrant)
		m.pattern = m.current.GetOffers()[0].GetWidth() == saysov1.GrantWidth_GRANT_WIDTH_PATTERN
	}
	return nil
}

func (m *model) pressInText(msg tea.KeyPressMsg) tea.Cmd {
	text := strings.TrimSpace(m.input.Value())
	switch key := msg.String(); {
	case key == "enter" && m.mode == typingReason:
		return m.reject(text)
	case key == "enter":
		answer := m.approval()
		answer.Text = text
		return m.send(answer)
	case key == "esc" && m.mode == typingReason && view.Open(m.current):
		return m.reject("")
	case key == "esc":
		m.leaveMode()
		return nil
	}
	var cmd tea.Cmd
	m.input, cmd = m.input.Update(msg)
	return cmd
}

func (m *model) pressForGrant(key string) tea.Cmd {
	terms := &saysov1.GrantTerms{Width: m.grantWidth()}
	now := m.clock().Add(m.skew)
	switch key {
	case "s":
		terms.Session = true
	case "h":
		terms.Until = timestamppb.New(now.Add(time.Hour))
	case "d":
		terms.Until = timestamppb.New(now.Add(24 * time.Hour))
	case "u":
	case "w":
		m.pattern = m.pattern != (len(m.current.GetOffers()) > 1)
		return nil
	case "esc":
		m.leaveMode()
		return nil
	default:
		return nil
	}
	answer := m.approval()
	answer.Grant = terms
	return m.send(answer)
}

func (m *model) grantWidth() saysov1.GrantWidth {
	if m.pattern {
		return saysov1.GrantWidth_GRANT_WIDTH_PATTERN
	}
	return saysov1.GrantWidth_GRANT_WIDTH_UNSPECIFIED
}
