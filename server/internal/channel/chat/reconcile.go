package chat

import (
	"context"
	"errors"
	"fmt"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// sendTimeout bounds one request to the service.
const sendTimeout = 10 * time.Second

// posted is a card that has been sent. It is stored, so that it can be changed after a restart.
type posted struct {
	// Ref is empty if the service refused the card.
	Ref string `json:"ref"`
	// Shows is a digest of what the card says.
	Shows string `json:"shows"`
}

func (b *Board) index() string        { return "cards/" + b.cfg.Service.Name() }
func (b *Board) key(id string) string { return b.index() + "/" + id }

// reconcile makes an approval's cards say how it stands, and posts those that are missing.
func (b *Board) reconcile(ctx context.Context, id string) error {
	cards := map[string]posted{} // by recipient
	if _, err := store.Load(ctx, b.cfg.Store, b.key(id), &cards, nil); err != nil {
		return err
	}
	r, err := b.cfg.Desk.Load(ctx, id)
	if err != nil {
		return err
	}
	c, open := gone(id), r != nil && r.Open()
	var recipients []string
	if r != nil {
		c = b.card(r.Approval)
		if r.GetState() == saysov1.ApprovalState_APPROVAL_STATE_PENDING {
			recipients = b.recipients(r.Approval)
		}
	}
	shows := c.digest()
	for to, card := range cards {
		if card.Ref != "" && card.Shows != shows {
			recipients = append(recipients, to)
		}
	}
	var failed error
	for _, to := range recipients {
		card, sent := cards[to]
		if sent && (card.Ref == "" || card.Shows == shows) {
			continue
		}
		card.Ref, err = b.send(ctx, to, card.Ref, c)
		if errors.Is(err, ErrRefused) {
			b.cfg.Log.Error("the service refused a card", "approval", id, "to", to, "error", err)
		} else if _, slow := errors.AsType[*SlowDownError](err); slow {
			return err
		} else if err != nil {
			failed = err
			continue
		}
		cards[to] = posted{card.Ref, shows}
		if err := b.save(ctx, id, cards, true); err != nil {
			return err
		}
	}
	if failed == nil && !open && len(cards) > 0 {
		return b.save(ctx, id, cards, false)
	}
	return failed
}

func (b *Board) send(ctx context.Context, to, ref string, c Card) (string, error) {
	// A post that is cut off by a shutdown may have arrived all the same, and would be sent again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendTimeout)
	defer cancel()
	if ref == "" {
		return b.cfg.Service.Post(ctx, to, c)
	}
	return ref, b.cfg.Service.Update(ctx, ref, c)
}

// save stores an approval's cards. Once they show its end, they are kept only for the sake of a late reason.
func (b *Board) save(ctx context.Context, id string, cards map[string]posted, unfinished bool) error {
	put := store.Put{Key: b.key(id), Version: store.Any, Value: store.Encode(cards, nil), Expires: b.cfg.Store.Now().Add(30 * time.Minute)}
	if unfinished {
		put.Indexes, put.Expires = []string{b.index()}, b.cfg.Store.Now().Add(30*24*time.Hour)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), store.Patience)
	defer cancel()
	_, err := b.cfg.Store.Write(ctx, store.Write{Puts: []store.Put{put}})
	return err
}

// digest leaves out the revision, which also rises for changes that no card shows.
func (c Card) digest() string {
	c.Revision = 0
	return ident.Digest(fmt.Sprintf("%#v", c))
}
