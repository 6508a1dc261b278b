package inbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/card"
	"github.com/sayso-gate/sayso/internal/view"
)

const answerTimeout = 15 * time.Second

// The outcomes of the work that the model starts.
type (
	held struct {
		id  string
		err error
	}
	edited   struct{ err error }
	answered struct {
		reply *saysov1.ResolveResponse
		err   error
	}
)

// approval returns a yes to the current card, as it stood when its reader began to answer.
func (m *model) approval() *saysov1.ResolveRequest {
	return &saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_APPROVE, Revision: m.revision}
}

func (m *model) reject(reason string) tea.Cmd {
	return m.send(&saysov1.ResolveRequest{Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: reason})
}

func (m *model) send(answer *saysov1.ResolveRequest) tea.Cmd {
	answer.Id, answer.Channel = m.current.GetId(), Channel
	m.sending = true
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		reply, err := m.client.Resolve(ctx, answer)
		return answered{reply, err}
	}
}

// afterAnswer moves on, or after a failure leaves all that was typed in place for another try.
func (m *model) afterAnswer(msg answered) tea.Cmd {
	m.sending = false
	if m.quitting {
		return tea.Quit
	}
	if msg.err != nil {
		m.fail(msg.err)
		return nil
	}
	m.discardDraft()
	m.leaveMode()
	// The stream may be ahead of this reply, so only the stream adds to the list.
	if a := msg.reply.GetApproval(); !view.Open(a) {
		m.put(a)
	}
	m.move(1)
	m.notice = view.Green.Paint(strings.Join(view.Outcome(msg.reply), " · "))
	return nil
}

func (m *model) hold() tea.Cmd {
	id := m.current.GetId()
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(m.ctx, answerTimeout)
		defer cancel()
		_, err := m.client.Hold(ctx, &saysov1.HoldRequest{Id: id, Channel: Channel})
		return held{id, err}
	}
}

// afterHold stays in the text field whatever happened: the rest of a reason must not be taken for keys.
func (m *model) afterHold(msg held) {
	if msg.err != nil && msg.id == m.current.GetId() && m.mode == typingReason {
		m.fail(msg.err)
	}
}

func (m *model) edit() tea.Cmd {
	if m.draft != nil && m.draft.approval.GetCall().GetArguments() != m.current.GetCall().GetArguments() {
		m.discardDraft()
	}
	if m.draft == nil {
		draft, err := NewDraft(m.current)
		if err != nil {
			m.fail(err)
			return nil
		}
		m.draft = draft
	}
	return tea.ExecProcess(m.draft.Editor(), func(err error) tea.Msg { return edited{err} })
}

func (m *model) afterEdit(msg edited) tea.Cmd {
	if m.draft == nil {
		return nil
	}
	if msg.err != nil {
		m.fail(fmt.Errorf("the editor failed, so nothing was approved: %w", msg.err))
		return nil
	}
	answer := m.approval()
	if err := m.draft.Apply(answer); err != nil {
		if errors.Is(err, ErrUnchanged) {
			m.discardDraft()
		}
		m.fail(err)
		return nil
	}
	return m.send(answer)
}

func (m *model) fail(err error) {
	text := status.Convert(err).Message()
	if m.draft != nil {
		text += " (e opens your edit again)"
	}
	m.notice = view.Red.Paint(card.Line(text))
}
