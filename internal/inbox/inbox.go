// Package inbox is the terminal's channel: it follows the approvals that wait, shows them, and
// sends a person's answers.
//
// Nothing here may say yes by accident. The card on the screen changes only when its reader has
// answered it or moves on, and a card that has just appeared or changed takes no answer.
package inbox

import (
	"context"
	"errors"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// Channel is how answers from the terminal are recorded.
const Channel = "terminal"

// Config says what an inbox answers and where it is shown.
type Config struct {
	Client saysov1.ApprovalServiceClient
	In     io.Reader // a terminal
	Out    io.Writer // the same terminal
	Server string    // the address to show
	Notify bool      // raise desktop notifications
}

// Run shows the inbox until its user quits or ctx ends.
func Run(ctx context.Context, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, config, time.Now)
	defer m.discardDraft()
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(config.In), tea.WithOutput(config.Out), tea.WithoutSignalHandler())

	report := func(c Change) error {
		program.Send(c)
		return nil
	}
	if config.Notify {
		report = Notifying(ctx, report)
	}
	followed := make(chan error, 1)
	go func() {
		followed <- Follow(ctx, config.Client, report)
		program.Quit()
	}()

	_, err := program.Run()
	if ctx.Err() != nil {
		err = nil
	}
	cancel()
	return errors.Join(<-followed, err)
}
