package gate

import (
	"cmp"
	"context"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// step is what a strict session knows of one call id or, where a harness has none, of all identical calls.
type step struct {
	key     string
	version int64

	CallID string `json:"call_id,omitempty"`
	Title  string `json:"title"`
	// Call names the call as it was allowed to run.
	Call     string `json:"call,omitempty"`
	Allowed  int    `json:"allowed,omitempty"`
	Reported int    `json:"reported,omitempty"`
	// Violation is the first thing that went wrong.
	Violation string `json:"violation,omitempty"`
}

func stepIndex(agent *saysov1.Caller, session string) string {
	return "steps/" + ident.Session(agent, session)
}

// loadStep reads the step for the turn's call id, or else for the call that is named.
func (t *turn) loadStep(ctx context.Context, call string) (s step, err error) {
	if id := t.call.GetCallId(); id != "" {
		call = ident.Digest(id)
	}
	s.key = stepIndex(t.caller, t.call.GetSessionId()) + "/" + call
	s.version, err = store.Load(ctx, t.cfg.Store, s.key, &s, nil)
	return s, err
}

// checkOrder denies a request that breaks a strict session's order, and notes that against the run.
func (t *turn) checkOrder(ctx context.Context) (s step, broken bool, err error) {
	if !t.session.Strict || t.result == nil && t.call.GetCallId() == "" {
		return s, false, nil
	}
	if s, err = t.loadStep(ctx, t.identify()); err != nil {
		return s, false, err
	}
	var violation string
	switch {
	case t.result == nil && s.Allowed > 0:
		violation = "the call was sent twice"
	case t.result == nil:
		return s, false, nil
	case s.Allowed == 0:
		violation = "a result came for a call that was never allowed"
	case s.Reported >= s.Allowed:
		violation = "its result was reported twice"
	case s.Call != t.identify() && t.call.GetCompleteness() != saysov1.Completeness_COMPLETENESS_UNKNOWN:
		violation = "it ran with other arguments than those that were allowed"
	default:
		return s, false, nil
	}
	s.Violation = cmp.Or(s.Violation, violation)
	t.denyBySession("This session is strict, and " + violation + ". The run has failed: do not retry this call.")
	t.putStep(s)
	return s, true, nil
}

// keepOrder notes a call that may run, or a result that has been reported.
func (t *turn) keepOrder(ctx context.Context, s step) (err error) {
	switch {
	case !t.session.Strict || t.waits:
	case t.result != nil:
		s.Reported++
		t.putStep(s)
	case t.decision.GetVerdict() != deny:
		// A call with no id is known by the form in which it runs, which only now is settled.
		if s.key == "" {
			s, err = t.loadStep(ctx, t.identifyFinal())
		}
		s.Allowed, s.Call = s.Allowed+1, t.identifyFinal()
		t.putStep(s)
	}
	return err
}

func (t *turn) putStep(s step) {
	s.CallID, s.Title = t.call.GetCallId(), t.decision.GetTitle()
	t.write.Puts = append(t.write.Puts, store.Put{
		Key: s.key, Version: s.version, Value: store.Encode(s, nil),
		Indexes: []string{stepIndex(t.caller, t.call.GetSessionId())}, Expires: t.input.Now.Add(grant.SessionLifetime),
	})
}

// violations lists the calls of a strict session that skipped a hook or never finished, up to a bounded number.
func (g *Gate) violations(ctx context.Context, agent *saysov1.Caller, session string) (list []*saysov1.Violation, err error) {
	const limit = 500
	err = store.Each(ctx, g.cfg.Store, stepIndex(agent, session), func(item store.Item) error {
		var s step
		if err := store.Decode(item, &s, nil); err != nil {
			return err
		}
		if s.Violation == "" && s.Reported < s.Allowed {
			s.Violation = "it was allowed, but its result was never reported"
		}
		if s.Violation != "" && len(list) < limit {
			list = append(list, &saysov1.Violation{CallId: s.CallID, Title: s.Title, Text: s.Violation})
		}
		return nil
	})
	return list, err
}
