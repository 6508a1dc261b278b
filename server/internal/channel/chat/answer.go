package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Value returns what a button of the card carries. It is under 64 bytes.
func (c Card) Value(b Button) string { return fmt.Sprintf("%s:%s:%d", b, c.ID, c.Revision) }

// Press is a press of a button.
type Press struct {
	Button   Button
	ID       string
	revision int64
	person   *saysov1.Caller
}

// Read checks who pressed and what the button carried. The errors of the board's methods are fit to show to that person.
func (b *Board) Read(user, value string) (Press, error) {
	person, err := b.person(user)
	if err != nil {
		return Press{}, err
	}
	if fields := strings.Split(value, ":"); len(fields) == 3 && Button(fields[0]).Label() != "" {
		if revision, err := strconv.ParseInt(fields[2], 10, 64); err == nil && revision > 0 {
			return Press{Button(fields[0]), fields[1], revision, person}, nil
		}
	}
	return Press{}, errors.New("that is not one of sayso's buttons")
}

func (b *Board) person(user string) (*saysov1.Caller, error) {
	if person := b.cfg.People[user]; person != nil {
		return person, nil
	}
	return nil, fmt.Errorf("you are not an approver: an admin can add the id %s to %s.people in sayso's settings", user, b.cfg.Service.Name())
}

// Answer does what a button says. For [RejectWithReason] it holds the approval, and [Board.Reason] finishes.
func (b *Board) Answer(ctx context.Context, p Press) error {
	ctx, cancel := context.WithTimeout(ctx, store.Patience)
	defer cancel()
	req := &saysov1.ResolveRequest{
		Id: p.ID, Revision: p.revision, Resolution: saysov1.Resolution_RESOLUTION_REJECT, Channel: b.cfg.Service.Name(), OnBehalfOf: p.person,
	}
	switch p.Button {
	case RejectWithReason:
		_, err := b.cfg.Desk.Hold(ctx, channelToken, &saysov1.HoldRequest{Id: p.ID, Channel: req.GetChannel(), OnBehalfOf: p.person})
		return b.explain(err)
	case Approve, ApproveSession:
		// A client can send a button that the card never had.
		r, err := b.cfg.Desk.Load(ctx, p.ID)
		if err != nil {
			return b.explain(err)
		}
		if r != nil && r.GetState() == approval.Pending && !slices.Contains(b.card(r.Approval).Buttons, p.Button) {
			return errors.New("this card does not offer that answer: use the dashboard")
		}
		if req.Resolution = saysov1.Resolution_RESOLUTION_APPROVE; p.Button == ApproveSession {
			req.Grant = &saysov1.GrantTerms{Session: true}
		}
	case Reject:
	}
	_, err := b.cfg.Desk.Resolve(ctx, channelToken, req)
	return b.explain(err)
}

// Reason rejects an approval with a reason, which may be empty, or adds one to the person's plain rejection.
func (b *Board) Reason(ctx context.Context, user, id, text string) error {
	person, err := b.person(user)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, store.Patience)
	defer cancel()
	_, err = b.cfg.Desk.Resolve(ctx, channelToken, &saysov1.ResolveRequest{
		Id: id, Resolution: saysov1.Resolution_RESOLUTION_REJECT, Text: text, Channel: b.cfg.Service.Name(), OnBehalfOf: person,
	})
	return b.explain(err)
}

func (b *Board) explain(err error) error {
	if err == nil || fault.KindOf(err) != "" {
		return err
	}
	b.cfg.Log.Error("cannot take an answer", "error", err)
	return errors.New("sayso could not store your answer: try again")
}
