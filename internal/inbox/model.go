package inbox

import (
	"context"
	"slices"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/view"
)

// readingTime is how long a card must have been on the screen before it takes an answer, so that a
// key meant for the card before does not land on it.
const readingTime = 400 * time.Millisecond

type mode int

const (
	browsing mode = iota
	typingNote
	typingReason
	choosingGrant
)

type model struct {
	ctx    context.Context
	client saysov1.ApprovalServiceClient
	server string
	clock  func() time.Time
	skew   time.Duration // the server's clock less ours

	waiting []*saysov1.Approval // open ones, oldest first
	current *saysov1.Approval   // on the screen; it stays there if somebody else settles it
	shown   time.Time           // when current appeared or changed
	online  bool

	mode     mode
	revision int64 // of current, when the mode began
	pattern  bool  // the grant being chosen is the wider one
	input    textinput.Model
	draft    *Draft // an edit of current that is not yet accepted
	sending  bool
	quitting bool // once the answer being sent is through
	notice   string

	width, height int
	card          []string // current, laid out
	scroll        int
}

type tick struct{}

func newModel(ctx context.Context, config Config, clock func() time.Time) *model {
	input := textinput.New()
	input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{}})
	return &model{ctx: ctx, client: config.Client, server: config.Server, clock: clock, input: input, width: 80, height: 24}
}

func (m *model) Init() tea.Cmd { return nextTick() }

func nextTick() tea.Cmd {
	return tea.Tick(time.Second, func(time.Time) tea.Msg { return tick{} })
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tick:
		cmd = nextTick()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.input.SetWidth(max(1, m.width-3))
		m.layOut()
	case Change:
		m.apply(msg)
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		m.input, cmd = m.input.Update(msg) // It takes nothing unless it has the focus.
	case held:
		m.afterHold(msg)
	case edited:
		cmd = m.afterEdit(msg)
	case answered:
		cmd = m.afterAnswer(msg)
	}
	return m, cmd
}

func (m *model) apply(c Change) {
	if !c.Now.IsZero() {
		m.skew = c.Now.Sub(m.clock())
	}
	switch {
	case c.Synced || c.Lost != nil:
		m.online = c.Synced
	case c.Approval != nil:
		m.put(c.Approval)
	default:
		if at := m.index(c.Gone); at >= 0 {
			m.waiting = slices.Delete(m.waiting, at, at+1)
		}
		if m.current.GetId() == c.Gone {
			m.current = proto.CloneOf(m.current)
			m.current.State = saysov1.ApprovalState_APPROVAL_STATE_UNSPECIFIED
		}
	}
	if m.current == nil && len(m.waiting) > 0 {
		m.show(m.waiting[0])
	}
}

// put takes in a copy of an approval, unless a newer one is known.
func (m *model) put(a *saysov1.Approval) {
	switch at := m.index(a.GetId()); {
	case at >= 0 && a.GetRevision() < m.waiting[at].GetRevision():
		return
	case at >= 0 && view.Open(a):
		m.waiting[at] = a
	case at >= 0:
		m.waiting = slices.Delete(m.waiting, at, at+1)
	case view.Open(a):
		m.waiting = append(m.waiting, a)
	}
	if a.GetId() == m.current.GetId() && a.GetRevision() > m.current.GetRevision() {
		if a.GetCall().GetArguments() != m.current.GetCall().GetArguments() && view.Open(a) {
			m.shown = m.clock()
			m.notice = view.Yellow.Paint("This call has just been edited. Read it again.")
		}
		m.current = a
		m.layOut()
	}
}

func (m *model) index(id string) int {
	return slices.IndexFunc(m.waiting, func(a *saysov1.Approval) bool { return a.GetId() == id })
}

func (m *model) show(a *saysov1.Approval) {
	m.discardDraft()
	m.leaveMode()
	m.current, m.shown, m.scroll = a, m.clock(), 0
	m.layOut()
}

// move shows the next or the previous approval, going round at the ends.
func (m *model) move(by int) {
	switch at, n := m.index(m.current.GetId()), len(m.waiting); {
	case n == 0:
		m.show(nil)
	case at < 0: // It has left the list, so its age says where it was.
		younger := func(a *saysov1.Approval) bool { return a.GetCreated().AsTime().After(m.current.GetCreated().AsTime()) }
		next := max(0, slices.IndexFunc(m.waiting, younger))
		m.show(m.waiting[(next+min(by, 0)+n)%n])
	case n > 1:
		m.show(m.waiting[(at+by+n)%n])
	}
}

func (m *model) layOut() {
	sheet := view.Sheet{Width: m.width}
	if m.current != nil {
		sheet.Approval(m.current)
	}
	m.card = sheet.Lines
}

func (m *model) enterMode(next mode) {
	m.mode, m.revision, m.notice = next, m.current.GetRevision(), ""
	if next != choosingGrant {
		m.input.Focus()
	}
}

func (m *model) leaveMode() {
	m.mode, m.pattern = browsing, false
	m.input.Reset()
	m.input.Blur()
}

func (m *model) discardDraft() {
	if m.draft != nil {
		m.draft.Discard()
		m.draft = nil
	}
}
