package approval

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/secret"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/note"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// collectGrace is how long a waiting caller has to collect a reason before its session's other calls may deliver it.
const collectGrace = 3 * time.Second

// Hold starts a rejection whose reason is still being typed.
func (d *Desk) Hold(ctx context.Context, token *saysov1.Token, req *saysov1.HoldRequest) (*saysov1.HoldResponse, error) {
	p, err := answerer(token, req.GetOnBehalfOf(), req.GetChannel())
	if err != nil {
		return nil, err
	}
	r, err := d.change(ctx, req.GetId(), func(r *Record, _ *store.Write) error {
		switch own := p.latest(r.Approval); {
		case !p.sees(r.Approval):
			return errUnknown(req.GetId())
		case r.GetState() == Held && own != nil && !own.GetApproved():
			return errUnchanged
		case r.GetState() != Pending:
			return r.errSettled()
		}
		now := d.cfg.Store.Now()
		until := earlier(now.Add(maxHold), r.GetDeadline().AsTime())
		if r.awaited(now) {
			until = earlier(until, r.GetCallerDeadline().AsTime())
		}
		r.State, r.HeldBy, r.Deadline = Held, p.caller, timestamppb.New(until)
		r.Answers = append(r.Answers, p.answer(req.GetChannel(), now))
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &saysov1.HoldResponse{Approval: p.show(r.Approval)}, nil
}

// Resolve takes one person's answer. The first that settles an approval wins; later ones get [fault.Settled].
func (d *Desk) Resolve(ctx context.Context, token *saysov1.Token, req *saysov1.ResolveRequest) (*saysov1.ResolveResponse, error) {
	p, err := answerer(token, req.GetOnBehalfOf(), req.GetChannel())
	if err != nil {
		return nil, err
	}
	if err := checkAnswer(req); err != nil {
		return nil, err
	}
	var given *grant.Grant
	r, err := d.change(ctx, req.GetId(), func(r *Record, w *store.Write) (err error) {
		if !p.sees(r.Approval) {
			return errUnknown(req.GetId())
		}
		answer := p.answer(req.GetChannel(), d.cfg.Store.Now())
		answer.Text = secret.MaskResult(strings.TrimSpace(req.GetText()))
		if req.GetResolution() == saysov1.Resolution_RESOLUTION_REJECT {
			return d.reject(ctx, r, w, p, answer)
		}
		if err := d.approve(ctx, r, p, req, answer); err != nil {
			return err
		}
		given, err = d.give(r, w)
		return err
	})
	if err != nil {
		return nil, err
	}
	res := &saysov1.ResolveResponse{Approval: p.show(r.Approval)}
	if given != nil {
		res.Grant, res.AlsoSettled = given.Grant, d.settleCovered(ctx, given.GetAgent())
	}
	return res, nil
}

func answerer(token *saysov1.Token, onBehalfOf *saysov1.Caller, channel string) (person, error) {
	p, err := personOf(token, onBehalfOf)
	switch {
	case err != nil:
		return p, err
	case p.channel:
		return p, fault.Invalid.Errorf("a trusted token answers only for a named person: set on_behalf_of")
	case len(channel) > 64 || len(p.caller.String()) > 16<<10:
		return p, fault.TooLarge.Errorf("the channel's name holds at most 64 bytes, and on_behalf_of 16 KB")
	}
	return p, nil
}

func checkAnswer(req *saysov1.ResolveRequest) error {
	if n := utf8.RuneCountInString(req.GetText()); n > MaxText {
		return fault.Invalid.Errorf("the text has %d characters and the limit is %d: shorten it and answer again", n, MaxText)
	}
	switch req.GetResolution() {
	case saysov1.Resolution_RESOLUTION_APPROVE:
		return nil
	case saysov1.Resolution_RESOLUTION_REJECT:
		if req.GetArguments() != "" || req.Result != nil || req.GetGrant() != nil {
			return fault.Invalid.Errorf("a rejection takes no edit and no grant")
		}
		return nil
	}
	return fault.Invalid.Errorf("the resolution must be RESOLUTION_APPROVE or RESOLUTION_REJECT")
}

func (p person) answer(channel string, now time.Time) *saysov1.Answer {
	return &saysov1.Answer{By: p.caller, Channel: cmp.Or(channel, "api"), Time: timestamppb.New(now)}
}

func (d *Desk) approve(ctx context.Context, r *Record, p person, req *saysov1.ResolveRequest, answer *saysov1.Answer) error {
	switch {
	case r.GetState() != Pending:
		return r.errSettled()
	case len(p.counts(r.Approval)) == 0:
		return fault.Forbidden.Errorf("%s cannot approve this: it needs a yes from %s", p.name, Needs(r.Approval))
	case req.GetRevision() != 0 && req.GetRevision() < r.EditRevision:
		return fault.Stale.Errorf("approval %s was edited after you read it: read it again, then answer", r.GetId())
	}
	const pattern = saysov1.GrantWidth_GRANT_WIDTH_PATTERN
	seen := r.offer(pattern).GetDescription()
	var err error
	if answer.Edited, err = d.edit(ctx, r, req); err != nil {
		return err
	}
	if now := r.offer(pattern); req.GetGrant().GetWidth() == pattern && now != nil && now.GetDescription() != seen {
		return fault.Invalid.Errorf("the edited call has another pattern than the one that was offered: approve it once, or grant the exact call")
	}
	if p.spent(r.Approval) {
		return fault.Settled.Errorf("%s has already approved %s, which waits for other people", p.name, r.GetId())
	}
	v := vote{Person: p.name, Counts: p.counts(r.Approval)}
	if v.Terms, err = r.checkTerms(req.GetGrant(), answer.GetTime().AsTime()); err != nil {
		return err
	}
	answer.Approved = true
	r.Votes = slices.DeleteFunc(r.Votes, func(old vote) bool { return old.Person == p.name })
	r.Votes, r.Answers = append(r.Votes, v), append(r.Answers, answer)
	switch {
	case !r.satisfied():
	case r.EditRevision > 0:
		r.settle(Edited, answer.GetTime().AsTime())
	default:
		r.settle(Approved, answer.GetTime().AsTime())
	}
	return nil
}

// reject ends an approval, or adds the reason to the person's own plain rejection.
func (d *Desk) reject(ctx context.Context, r *Record, w *store.Write, p person, answer *saysov1.Answer) error {
	now := answer.GetTime().AsTime()
	own := p.latest(r.Approval)
	unexplained := own != nil && !own.GetApproved() && own.GetText() == ""
	late := r.GetState() == Rejected && unexplained && answer.GetText() != ""
	if !r.Open() && !late {
		return r.errSettled()
	}
	if unexplained {
		r.Answers = slices.DeleteFunc(r.Answers, func(a *saysov1.Answer) bool { return a == own })
	}
	r.Answers = append(r.Answers, answer)
	if !late {
		r.settle(Rejected, now)
	}
	if answer.GetText() == "" {
		return nil
	}
	// The caller may be gone, even unnoticed, so the reason is also kept. Collecting the approval takes it back out.
	box, err := note.Load(ctx, d.cfg.Store, r.GetCaller())
	if err != nil {
		return err
	}
	n := note.Note{Text: r.Message(), Session: r.GetCall().GetSessionId(), ApprovalID: r.GetId(), From: now}
	if r.EchoID != "" || r.EchoHost != "" {
		n.Session = "" // A gateway's session is not the one in which the model works.
	}
	if !r.GetCollected() && r.awaited(now) {
		n.From = now.Add(collectGrace)
	}
	r.Told = false
	box = box.Without(r.GetId()).With(n)
	box.Write(w, now)
	return nil
}

// awaited reports whether a caller is thought to be waiting.
func (r *Record) awaited(now time.Time) bool { return now.Before(r.GetCallerDeadline().AsTime()) }
