package grant

import (
	"encoding/json"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/wire"
	"github.com/sayso-gate/sayso/policy"
	"github.com/sayso-gate/sayso/server/internal/ident"
)

// maxWords is the length of the longest pattern that a person can be expected to read.
const maxWords = 500

// Subject is a call that the rules ask about, reduced to what decides whether a yes covers it.
type Subject struct {
	// Exact is equal for two calls only if they do the same, in the same place.
	Exact string `json:"exact"`
	Needs []Need `json:"needs"`
}

// Need is one rule's question about one action.
type Need struct {
	Rule    string   `json:"rule"`
	Groups  []string `json:"groups,omitempty"`
	StandIn string   `json:"stand_in,omitempty"`
	Quorum  int      `json:"quorum"`
	NotSelf bool     `json:"not_self,omitempty"`
	// Pattern names the actions that are like this one, and Words says so to a person.
	// Both are empty if no pattern is safe.
	Pattern string `json:"pattern,omitempty"`
	Words   string `json:"words,omitempty"`
}

// IsAsk reports whether a reason is a question, and not a rewrite that came with one.
func IsAsk(r policy.Reason) bool { return strings.HasPrefix(r.Set, "ask") }

// NewSubject describes a judged call or result. The call has the arguments that would run.
func NewSubject(p *policy.Policy, call policy.Call, result *policy.Result, j *policy.Judgment) Subject {
	var s Subject
	exact := []string{call.Cwd, call.Workspace, call.Tool, call.Server, string(p.Identity(call))}
	if result != nil {
		exact = append(append(exact, "result"), result.Parts...)
	}
	actions := j.Actions()
	type asked struct{ rule, pattern string }
	seen := map[asked]bool{}
	for _, r := range j.Reasons {
		if !IsAsk(r) {
			continue
		}
		need := Need{Rule: r.Rule, Groups: r.Approvers, StandIn: r.StandIn, Quorum: max(1, r.Quorum), NotSelf: r.NotSelf}
		if r.Action >= 0 && r.Action < len(actions) {
			action := actions[r.Action]
			exact = append(exact, resolved(action))
			if words := pattern(action, call); words != "" && len(words) <= maxWords && result == nil && !call.Partial {
				need.Pattern, need.Words = ident.Digest(words), wire.Text(words)
			}
		}
		if key := (asked{r.Rule + terms(need), need.Pattern}); !seen[key] {
			seen[key] = true
			s.Needs = append(s.Needs, need)
		}
	}
	s.Exact = ident.Digest(exact...)
	return s
}

// resolved returns what an action does beyond what its words say, such as where a link or a bare push leads.
func resolved(a policy.Action) string {
	a.Text, a.Source, a.Content, a.Verdict = "", "", "", ""
	text, _ := json.Marshal(a) // A struct of strings always encodes.
	return string(text)
}

// terms names who must answer a need.
func terms(n Need) string {
	n.Rule, n.Pattern, n.Words = "", "", ""
	text, _ := json.Marshal(n)
	return string(text)
}

// Within reports whether every question of s was also asked, of the same people, in seen.
func (s Subject) Within(seen Subject) bool {
	for _, need := range s.Needs {
		same := func(n Need) bool { return n.Rule == need.Rule && terms(n) == terms(need) }
		if !slices.ContainsFunc(seen.Needs, same) {
			return false
		}
	}
	return true
}

// Offers returns the grants that can be given for s.
func (s Subject) Offers() []*saysov1.GrantOffer {
	offers := []*saysov1.GrantOffer{{Description: "this exact call"}}
	var words []string
	for _, need := range s.Needs {
		if need.Pattern == "" {
			return offers
		}
		if !slices.Contains(words, need.Words) {
			words = append(words, need.Words)
		}
	}
	// A pattern that takes a page to spell out would not be read.
	if len(words) == 0 || len(words) > 8 {
		return offers
	}
	return append(offers, &saysov1.GrantOffer{Width: saysov1.GrantWidth_GRANT_WIDTH_PATTERN, Description: strings.Join(words, "; ")})
}

// MetBy reports whether these people, having said yes, are enough for a need of this agent.
func (n Need) MetBy(people []*saysov1.Caller, agent *saysov1.Caller) bool {
	count := 0
	for _, person := range people {
		inGroup := func(g string) bool { return g == n.StandIn || slices.Contains(n.Groups, g) }
		barred := n.NotSelf && ident.Person(person) == agent.GetUser()
		if !barred && (len(n.Groups) == 0 || slices.ContainsFunc(person.GetGroups(), inGroup)) {
			count++
		}
	}
	return count >= n.Quorum
}
