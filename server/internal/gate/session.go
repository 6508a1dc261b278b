package gate

import (
	"maps"
	"slices"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/grant"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// A session remembers only its latest refused and prompted calls.
const (
	keepRefused = 32
	keepPrompts = 8
)

// session is what one run of an agent has left behind. Copies share their maps and slices with the cache,
// so every change replaces them. A call that is simply allowed changes nothing.
type session struct {
	key     string // empty if the call has no session id
	version int64
	changed bool

	Labels  []string         `json:"labels,omitempty"`
	Counts  map[string]int64 `json:"counts,omitempty"`
	Refused []refused        `json:"refused,omitempty"`
	Prompts []prompt         `json:"prompts,omitempty"`
	Strict  bool             `json:"strict,omitempty"`
	Closed  bool             `json:"closed,omitempty"`
}

// refused counts the refusals of one call.
type refused struct {
	Call  string    `json:"call"`
	Times int64     `json:"times"`
	Last  time.Time `json:"last"`
}

// forgetRefusal is how long after its last try a refused call starts afresh. By then the agent has stopped and
// asked, and its user may well have changed their mind.
const forgetRefusal = 10 * time.Minute

// prompt is a question that was left to the harness's own prompt, and whose answer is not known yet.
type prompt struct {
	Call       string `json:"call"` // as it would run
	CallID     string `json:"call_id,omitempty"`
	DecisionID string `json:"decision"`
	ApprovalID string `json:"approval,omitempty"`
}

func sessionKey(agent *saysov1.Caller, id string) string {
	return "session/" + ident.Session(agent, id)
}

// facts returns what the rules see. It calls identify only if some call has been refused.
func (s *session) facts(identify func() string, now time.Time) *saysov1.SessionFacts {
	if len(s.Labels)+len(s.Counts) == 0 {
		return nil
	}
	f := &saysov1.SessionFacts{Labels: s.Labels, Counts: s.Counts}
	if len(s.Refused) > 0 {
		if at := s.refusal(identify(), now); at >= 0 {
			f.Counts = maps.Clone(s.Counts)
			f.Counts[policy.CountRefusals] = s.Refused[at].Times
		}
	}
	return f
}

func (s *session) refusal(call string, now time.Time) int {
	return slices.IndexFunc(s.Refused, func(r refused) bool { return r.Call == call && now.Sub(r.Last) < forgetRefusal })
}

func (s *session) count(name string) {
	counts := make(map[string]int64, len(s.Counts)+1)
	maps.Copy(counts, s.Counts)
	counts[name]++
	s.Counts, s.changed = counts, true
}

func (s *session) label(name string) {
	if !slices.Contains(s.Labels, name) {
		s.Labels = append(slices.Clip(s.Labels), name)
	}
	s.count(name)
}

func (s *session) refuse(call string, now time.Time) {
	latest := refused{Call: call, Times: 1, Last: now}
	if at := s.refusal(call, now); at >= 0 {
		latest.Times += s.Refused[at].Times
		s.Refused = slices.Delete(slices.Clone(s.Refused), at, at+1)
	}
	s.Refused = push(s.Refused, latest, keepRefused)
	s.count(policy.CountDenied)
}

// takePrompt removes and returns the latest prompt about a call. Where both have an id, an identical call is not it.
func (s *session) takePrompt(call, id string) (prompt, bool) {
	for at, p := range slices.Backward(s.Prompts) {
		if p.Call == call && (p.CallID == id || p.CallID == "" || id == "") {
			s.Prompts, s.changed = slices.Delete(slices.Clone(s.Prompts), at, at+1), true
			return p, true
		}
	}
	return prompt{}, false
}

// dropPrompt forgets the prompts that share an approval, and reports whether there were any.
func (s *session) dropPrompt(approvalID string) bool {
	shares := func(p prompt) bool { return p.ApprovalID == approvalID }
	if !slices.ContainsFunc(s.Prompts, shares) {
		return false
	}
	s.Prompts, s.changed = slices.DeleteFunc(slices.Clone(s.Prompts), shares), true
	return true
}

// push returns a new list that ends in v and holds at most limit elements.
func push[T any](list []T, v T, limit int) []T {
	return append(slices.Clip(list[max(0, len(list)+1-limit):]), v)
}

func (s *session) write(w *store.Write, now time.Time) {
	switch {
	case s.key == "":
		s.changed = false
	case s.changed:
		w.Puts = append(w.Puts, store.Put{Key: s.key, Version: s.version, Value: store.Encode(s, nil), Expires: now.Add(grant.SessionLifetime)})
	default:
		w.Checks = append(w.Checks, store.Check{Key: s.key, Version: s.version})
	}
}
