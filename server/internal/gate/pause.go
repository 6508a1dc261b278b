package gate

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// maxPause is the longest that enforcement can be switched off for.
const maxPause = 8 * time.Hour

// Pause lets a person's own agents through for a while, or ends that. It gives nobody a power that they lack: an admin's
// pause lifts every rule, and an approver's only the questions that they could answer alone.
func (g *Gate) Pause(ctx context.Context, token *saysov1.Token, req *saysov1.PauseRequest) (*saysov1.PauseResponse, error) {
	user, length := ident.Person(token.GetCaller()), req.GetDuration().AsDuration()
	admin := token.GetRole() == saysov1.Role_ROLE_ADMIN
	switch {
	case g.cfg.NoPause:
		return nil, fault.Forbidden.Errorf("this server does not allow pauses: ask its admin")
	case token.GetCaller().GetUser() == "" && admin: // An approver mints agents under their name.
		return nil, fault.Forbidden.Errorf("this token has no user, so no agents are its own: sign in with a token that was made with --user")
	case length < 0 || length > maxPause:
		return nil, fault.Invalid.Errorf("a pause lasts at most %d hours", maxPause/time.Hour)
	}
	now := g.cfg.Store.Now()
	until := now.Add(length)
	put := store.Put{Key: pauseKey(user), Version: store.Any}
	text := user + " ended the pause of their agents"
	switch {
	case length == 0:
	case admin:
		put.Value, put.Expires = store.Encode(pause{Until: until}, nil), until
		text = fmt.Sprintf("%s paused enforcement for their agents for %s", user, length)
	default:
		put.Value, put.Expires = store.Encode(pause{QuestionsUntil: until}, nil), until
		text = fmt.Sprintf("%s paused their own agents' questions to them for %s", user, length)
	}
	w := store.Write{Puts: []store.Put{put}}
	if err := decision.AddEvent(&w, &saysov1.Event{Time: timestamppb.New(now), Kind: saysov1.EventKind_EVENT_KIND_PAUSE, Caller: token.GetCaller(), Text: text}); err != nil {
		return nil, err
	}
	if _, err := g.cfg.Store.Write(ctx, w); err != nil {
		return nil, err
	}
	g.cfg.Log.Warn("enforcement paused or resumed", "user", user, "until", until, "every_rule", admin)
	if length > 0 {
		// The pause stands, and a call that is not woken goes on waiting for its answer.
		if err := g.cfg.Approvals.CancelPaused(ctx, user, admin); err != nil {
			g.cfg.Log.Warn("cannot wake the calls that a pause lets through", "error", err)
		}
	}
	return &saysov1.PauseResponse{Until: timestamppb.New(until)}, nil
}

// questionPaused reports whether an approver's pause lifts the turn's question. One that comes with a rewrite stays,
// since a call that is let through runs as it was sent.
func (t *turn) questionPaused() bool {
	return t.decision.GetVerdict() == ask && t.input.Now.Before(t.pause.QuestionsUntil) &&
		t.result == nil && t.arguments == nil && approval.Unrouted(t.judgment.Reasons)
}
