package slack

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/sayso-gate/sayso/server/internal/channel/chat"
)

// ackWithin leaves room inside the three seconds that Slack allows for an acknowledgement or for using a trigger.
const ackWithin = 2500 * time.Millisecond

// Listen implements [chat.Service]. The library reconnects by itself when Slack recycles a connection.
func (s *Service) Listen(ctx context.Context, b *chat.Board) error {
	client := socketmode.New(s.api)
	ended := make(chan error, 1)
	go func() { ended <- client.RunContext(ctx) }()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for {
		select {
		case err := <-ended:
			return errors.Join(errors.New("the Socket Mode connection ended"), err)
		case event := <-client.Events:
			if event.Type == socketmode.EventTypeConnectionError {
				s.log.Warn("cannot connect to Slack, and will try again")
			}
			if event.Request == nil || event.Request.EnvelopeID == "" {
				continue
			}
			handlers.Go(func() {
				ack := func(payload any) { _ = client.AckCtx(ctx, event.Request.EnvelopeID, payload) } // Slack shows its own error.
				in, _ := event.Data.(slack.InteractionCallback)
				s.handle(ctx, b, in, ack)
			})
		}
	}
}

func (s *Service) handle(ctx context.Context, b *chat.Board, in slack.InteractionCallback, ack func(any)) {
	if in.Type == slack.InteractionTypeViewSubmission && in.View.State != nil {
		quick, cancel := context.WithTimeout(ctx, ackWithin)
		defer cancel()
		if err := b.Reason(quick, in.User.ID, in.View.PrivateMetadata, in.View.State.Values[reasonInput][reasonInput].Value); err != nil {
			// The modal stays open, with the person's text in it.
			ack(slack.NewErrorsViewSubmissionResponse(map[string]string{reasonInput: err.Error()}))
			return
		}
		ack(nil)
		return
	}
	ack(nil)
	switch {
	case in.Type == slack.InteractionTypeViewClosed:
		_ = b.Reason(ctx, in.User.ID, in.View.PrivateMetadata, "") // The hold ends by itself otherwise.
	case in.Type == slack.InteractionTypeBlockActions && len(in.ActionCallback.BlockActions) > 0:
		if err := s.press(ctx, b, in); err != nil {
			ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			if _, err := s.api.PostEphemeralContext(ctx, in.Channel.ID, in.User.ID, slack.MsgOptionText("Not done: "+err.Error(), true)); err != nil {
				s.log.Warn("cannot tell a Slack user why their answer was not taken", "error", err)
			}
		}
	}
}

func (s *Service) press(ctx context.Context, b *chat.Board, in slack.InteractionCallback) error {
	p, err := b.Read(in.User.ID, in.ActionCallback.BlockActions[0].Value)
	if err != nil {
		return err
	}
	// The hold is one write, and comes first so that nobody types a reason for an approval that is gone.
	if err := b.Answer(ctx, p); err != nil || p.Button != chat.RejectWithReason {
		return err
	}
	quick, cancel := context.WithTimeout(ctx, ackWithin)
	defer cancel()
	if _, err := s.api.OpenViewContext(quick, in.TriggerID, reasonModal(p.ID)); err != nil {
		return fmt.Errorf("the call is being rejected, but Slack did not open the form (%w): give the reason in the dashboard", err)
	}
	return nil
}
