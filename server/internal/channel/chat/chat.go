// Package chat is what Slack and Telegram share: who gets a card, what it says, and what a press of its buttons does.
// It is only a view of the approval stream plus calls to Resolve. One replica runs each service.
package chat

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/approval"
	"github.com/sayso-gate/sayso/server/internal/channel/lease"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Service is one chat service's wire.
type Service interface {
	// Name is how answers from the service are marked, such as "slack".
	Name() string
	// Fits reports whether the service can show the card's call in full.
	Fits(Card) bool
	// Post sends a card to a person or a room, and returns what Update needs to find it.
	Post(ctx context.Context, to string, c Card) (ref string, err error)
	Update(ctx context.Context, ref string, c Card) error
	// Listen passes presses and reasons to the board until ctx ends or the connection fails.
	Listen(ctx context.Context, b *Board) error
}

// ErrRefused marks an error that sending the same again cannot mend, such as an unknown room.
var ErrRefused = errors.New("refused")

// SlowDownError is a service's request to send nothing for a while.
type SlowDownError struct{ After time.Duration }

func (e *SlowDownError) Error() string { return fmt.Sprintf("rate limited for %v", e.After) }

// Config holds what a [Board] needs.
type Config struct {
	Service Service
	// People maps the service's user ids to approvers. Nobody else can answer.
	People map[string]*saysov1.Caller
	// Rooms maps a group to the room that gets its cards in place of its members.
	// The room of "*" gets those that any approver may answer.
	Rooms map[string]string
	// URL is the dashboard's.
	URL   string
	Store store.Store
	Desk  *approval.Desk
	Log   *slog.Logger
}

// Board keeps one service's cards in step with the approvals.
type Board struct{ cfg Config }

// New returns a board.
func New(cfg Config) *Board {
	cfg.Log = cfg.Log.With("channel", cfg.Service.Name())
	return &Board{cfg}
}

// channelToken sees every approval, and answers for the people that the board names.
var channelToken = &saysov1.Token{Role: saysov1.Role_ROLE_APPROVER, Trusted: true}

// Run serves the service, whenever this replica is the one to do so, until ctx ends.
func (b *Board) Run(ctx context.Context) {
	lease.Run(ctx, b.cfg.Store, b.cfg.Service.Name(), func(ctx context.Context) {
		work := newQueue()
		var all sync.WaitGroup
		all.Go(func() { b.keep(ctx, "listening", func() error { return b.cfg.Service.Listen(ctx, b) }) })
		all.Go(func() { b.keep(ctx, "watching approvals", func() error { return b.watch(ctx, work) }) })
		work.serve(ctx, b.cfg.Log, b.reconcile)
		all.Wait()
	})
}

// keep runs a loop again whenever it fails.
func (b *Board) keep(ctx context.Context, what string, loop func() error) {
	for failures := 0; ; failures++ {
		start := time.Now()
		err := loop()
		if ctx.Err() != nil {
			return
		}
		if time.Since(start) > time.Minute {
			failures = 0
		}
		b.cfg.Log.Warn(what+" failed, and will start again", "error", err)
		if store.Pause(ctx, backoff(failures, err)) != nil {
			return
		}
	}
}

// watch queues every approval that changes, and every one whose cards an earlier run left open.
func (b *Board) watch(ctx context.Context, work *queue) error {
	return b.cfg.Desk.Watch(ctx, channelToken, nil, func(m *saysov1.ApprovalServiceWatchResponse) error {
		if a := m.GetApproval(); a != nil {
			work.add(a.GetId())
		}
		if !m.GetSynced() {
			return nil
		}
		return store.Each(ctx, b.cfg.Store, b.index(), func(item store.Item) error {
			work.add(item.Key[len(b.key("")):])
			return nil
		})
	})
}

// recipients returns the rooms and people who should have a card: those who could approve it now.
func (b *Board) recipients(a *saysov1.Approval) []string {
	var to []string
	for _, req := range a.GetRequirements() {
		groups := req.GetGroups()
		if len(groups) == 0 && req.GetUser() == "" {
			groups = []string{"*"}
		}
		if req.GetStandingIn() {
			groups = slices.Concat(groups, req.GetStandIn())
		}
		var inRooms []string
		for _, group := range groups {
			if room := b.cfg.Rooms[group]; room != "" {
				to, inRooms = append(to, room), append(inRooms, group)
			}
		}
		for id, person := range b.cfg.People {
			hasRoom := func(group string) bool { return group == "*" || slices.Contains(person.GetGroups(), group) }
			if approval.MayApprove(person, req, a.GetCaller()) && !slices.ContainsFunc(inRooms, hasRoom) {
				to = append(to, id)
			}
		}
	}
	slices.Sort(to)
	return slices.Compact(to)
}
