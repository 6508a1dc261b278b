package approval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// terms is the grant that one person wants to give.
type terms struct {
	Wide    bool      `json:"wide,omitempty"`
	Session bool      `json:"session,omitempty"`
	Until   time.Time `json:"until,omitzero"`
}

func (r *Record) checkTerms(t *saysov1.GrantTerms, now time.Time) (*terms, error) {
	switch {
	case t == nil:
		return nil, nil
	case len(r.GetOffers()) == 0:
		return nil, fault.Invalid.Errorf("a result, or a call that is not shown in full, can only be approved once")
	case r.offer(t.GetWidth()) == nil:
		return nil, fault.Invalid.Errorf("no wider pattern is safe for this call: grant the exact call instead")
	case t.GetSession() && r.GetCall().GetSessionId() == "":
		return nil, fault.Invalid.Errorf("this call has no session id: approve it once, or until a time")
	case t.GetUntil() != nil && (!t.GetUntil().IsValid() || !t.GetUntil().AsTime().After(now)):
		return nil, fault.Invalid.Errorf("the grant must end at a time in the future")
	}
	own := &terms{Wide: t.GetWidth() == saysov1.GrantWidth_GRANT_WIDTH_PATTERN, Session: t.GetSession()}
	if t.GetUntil() != nil {
		own.Until = t.GetUntil().AsTime()
	}
	return own, nil
}

func (r *Record) offer(width saysov1.GrantWidth) *saysov1.GrantOffer {
	for _, offer := range r.GetOffers() {
		if offer.GetWidth() == width {
			return offer
		}
	}
	return nil
}

// give adds to w the grant that everybody who approved agrees on, at the narrowest of their terms, if there is one.
func (d *Desk) give(r *Record, w *store.Write) (*grant.Grant, error) {
	if !r.Yes() || len(r.Subject.Needs) == 0 || slices.ContainsFunc(r.Votes, func(v vote) bool { return v.Terms == nil }) {
		return nil, nil
	}
	now := d.cfg.Store.Now()
	g := &grant.Grant{Subject: r.Subject, Grant: &saysov1.Grant{
		Id: ident.New(now), Width: saysov1.GrantWidth_GRANT_WIDTH_PATTERN, Agent: r.GetCaller(),
		Workspace: grant.Workspace(r.GetCall()), Created: timestamppb.New(now), ApprovalId: r.GetId(),
	}}
	for _, v := range r.Votes {
		if !v.Terms.Wide {
			g.Width = saysov1.GrantWidth_GRANT_WIDTH_UNSPECIFIED
		}
		if v.Terms.Session {
			g.SessionId = r.GetCall().GetSessionId()
		}
		if until := v.Terms.Until; !until.IsZero() && (g.GetUntil() == nil || until.Before(g.GetUntil().AsTime())) {
			g.Until = timestamppb.New(until)
		}
		g.GrantedBy = append(g.GrantedBy, person{name: v.Person}.latest(r.Approval).GetBy())
	}
	if g.Description = r.offer(g.GetWidth()).GetDescription(); g.GetWidth() != saysov1.GrantWidth_GRANT_WIDTH_PATTERN {
		g.Description = "exactly: " + r.GetTitle()
	}
	for _, need := range r.Subject.Needs {
		if !slices.Contains(g.GetRules(), need.Rule) {
			g.Rules = append(g.Rules, need.Rule)
		}
	}
	w.Puts = append(w.Puts, g.Put(now))
	return g, recordGrant(w, g, g.GetGrantedBy()[len(r.Votes)-1], "gave", now)
}

func recordGrant(w *store.Write, g *grant.Grant, by *saysov1.Caller, verb string, now time.Time) error {
	return decision.AddEvent(w, &saysov1.Event{
		Time: timestamppb.New(now), Kind: saysov1.EventKind_EVENT_KIND_GRANT, Caller: by, ApprovalId: g.GetApprovalId(), SessionId: g.GetSessionId(),
		Text: fmt.Sprintf("%s %s grant %s to %s: %s", ident.Person(by), verb, g.GetId(), g.GetAgent().GetName(), g.GetDescription()),
	})
}

// settleCovered settles the agent's other pending approvals that its grants now cover. One that it fails to settle
// stays pending, which is safe.
func (d *Desk) settleCovered(ctx context.Context, agent *saysov1.Caller) (ids []string) {
	grants, err := grant.Of(ctx, d.cfg.Store, agent)
	if err == nil {
		err = store.Each(ctx, d.cfg.Store, agentIndex(agent), func(item store.Item) error {
			r, err := decode(item)
			if err != nil || grant.Cover(grants, r.Subject, r.GetCall()) == nil {
				return err
			}
			r, err = d.change(ctx, r.GetId(), func(r *Record, _ *store.Write) error {
				used := grant.Cover(grants, r.Subject, r.GetCall())
				if r.GetState() != Pending || r.EditRevision > 0 || used == nil {
					return errUnchanged
				}
				r.SettleByGrant(used[0].GetId(), d.cfg.Store.Now())
				return nil
			})
			if err == nil && r.GetGrantId() != "" {
				ids = append(ids, r.GetId())
			}
			return err
		})
	}
	if err != nil {
		d.cfg.Log.Warn("cannot settle the approvals that a new grant covers", "error", err)
	}
	return ids
}

// SettleByGrant marks a pending approval as covered. The gate checks the grant again when it collects it.
func (r *Record) SettleByGrant(id string, now time.Time) {
	r.GrantId = id
	r.settle(Approved, now)
}

// manages reports whether a grant is the person's to see and to revoke: they gave it, it is for their agent,
// or they could have answered one of its questions.
func (p person) manages(g *grant.Grant) bool {
	gave := func(c *saysov1.Caller) bool { return ident.Person(c) == p.name }
	asked := func(n grant.Need) bool {
		return p.inAny(n.Groups) || len(n.Groups) == 0 && g.GetAgent().GetUser() == ""
	}
	return p.admin || p.channel || p.name == g.GetAgent().GetUser() ||
		slices.ContainsFunc(g.GetGrantedBy(), gave) || slices.ContainsFunc(g.Subject.Needs, asked)
}

// ListGrants returns a page of the grants in force.
func (d *Desk) ListGrants(ctx context.Context, token *saysov1.Token, req *saysov1.ListGrantsRequest) (*saysov1.ListGrantsResponse, error) {
	const page = 200
	p, _ := personOf(token, nil)
	items, err := d.cfg.Store.Scan(ctx, grant.Index, req.GetPage(), page)
	if err != nil {
		return nil, err
	}
	res := &saysov1.ListGrantsResponse{}
	for _, item := range items {
		g, err := grant.Decode(item)
		if err != nil {
			return nil, err
		}
		if g.InForce(d.cfg.Store.Now()) && p.manages(g) {
			res.Grants = append(res.Grants, g.Grant)
		}
	}
	if len(items) == page {
		res.NextPage = items[page-1].Key
	}
	return res, nil
}

// RevokeGrant ends a grant.
func (d *Desk) RevokeGrant(ctx context.Context, token *saysov1.Token, req *saysov1.RevokeGrantRequest) (*saysov1.RevokeGrantResponse, error) {
	p, _ := personOf(token, nil)
	res := &saysov1.RevokeGrantResponse{}
	return res, store.Update(ctx, func() error {
		items, err := d.cfg.Store.Get(ctx, grant.Key(req.GetId()))
		if err != nil {
			return err
		}
		g, err := grant.Decode(items[0])
		if err != nil {
			return err
		}
		if items[0].Version == 0 || !p.manages(g) {
			return fault.NotFound.Errorf("no grant %.64q is yours to revoke: `sayso grants list` shows those that are", req.GetId())
		}
		res.Grant = g.Grant
		w := store.Write{Puts: []store.Put{g.Delete()}}
		if err := recordGrant(&w, g, p.caller, "revoked", d.cfg.Store.Now()); err != nil {
			return err
		}
		_, err = d.cfg.Store.Write(ctx, w)
		return err
	})
}
