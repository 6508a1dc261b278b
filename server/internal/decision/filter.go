package decision

import (
	"bytes"
	"math"
	"slices"
	"unicode"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// filter is a DecisionFilter, ready to be matched against records and seals. It is for one goroutine.
type filter struct {
	*saysov1.DecisionFilter
	since, until int64 // Unix microseconds
	terms        []uint32
	search       []byte // in lower case
	ascii        bool   // the search is
	lowered      []byte // room for the text that is being searched
}

func newFilter(asked *saysov1.DecisionFilter) (*filter, error) {
	f := &filter{DecisionFilter: asked, search: bytes.ToLower([]byte(asked.GetSearch()))}
	f.ascii = !bytes.ContainsFunc(f.search, func(r rune) bool { return r > unicode.MaxASCII })
	var err error
	if f.since, err = bound("since", asked.GetSince(), math.MinInt64); err != nil {
		return nil, err
	}
	if f.until, err = bound("until", asked.GetUntil(), math.MaxInt64); err != nil {
		return nil, err
	}
	for field, value := range map[uint32]int32{
		termVerdict: int32(f.GetVerdict()), termRulesVerdict: int32(f.GetRulesVerdict()),
		termDecidedBy: int32(f.GetDecidedBy()), termPhase: int32(f.GetPhase()),
	} {
		if value != 0 {
			f.terms = append(f.terms, enumTerm(field, value))
		}
	}
	for field, value := range map[uint32]string{
		termAgent: f.GetAgent(), termUser: f.GetUser(), termSession: f.GetSessionId(), termTool: f.GetTool(), termRule: f.GetRule(),
	} {
		if value != "" {
			f.terms = append(f.terms, textTerm(field, []byte(value)))
		}
	}
	return f, nil
}

func bound(name string, t *timestamppb.Timestamp, unset int64) (int64, error) {
	if t == nil {
		return unset, nil
	}
	if !t.IsValid() {
		return 0, fault.Invalid.Errorf("%s is not a time between the years 1 and 9999", name)
	}
	return t.AsTime().UnixMicro(), nil
}

// mayMatch reports whether a run may hold a decision that matches.
func (f *filter) mayMatch(s *seal) bool {
	return s.Latest >= f.since && s.Earliest < f.until && !slices.ContainsFunc(f.terms, func(term uint32) bool { return !s.has(term) })
}

// matches reports whether a record matches. An event has only a time, a caller and a session,
// so it never matches a filter that asks about more.
func (f *filter) matches(r *facts) bool {
	return r.time >= f.since && r.time < f.until &&
		enumIs(f.GetVerdict(), r.verdict) && enumIs(f.GetRulesVerdict(), r.rulesVerdict) &&
		enumIs(f.GetDecidedBy(), r.decidedBy) && enumIs(f.GetPhase(), r.phase) &&
		textIs(f.GetAgent(), r.agent) && textIs(f.GetUser(), r.user) &&
		textIs(f.GetSessionId(), r.session) && textIs(f.GetTool(), r.tool) &&
		(f.GetRule() == "" || r.fired(f.GetRule())) &&
		(len(f.search) == 0 || f.finds(r.title) || f.finds(r.message) || f.finds(r.arguments))
}

// finds reports whether a text holds the search, in any case. Most searches are in ASCII, and those allocate nothing.
func (f *filter) finds(text []byte) bool {
	if !f.ascii {
		return bytes.Contains(bytes.ToLower(text), f.search)
	}
	f.lowered = append(f.lowered[:0], text...)
	for i, c := range f.lowered {
		f.lowered[i] = lowerASCII[c]
	}
	return bytes.Contains(f.lowered, f.search)
}

var lowerASCII = func() (table [256]byte) {
	for c := range table {
		if table[c] = byte(c); 'A' <= c && c <= 'Z' {
			table[c] += 'a' - 'A'
		}
	}
	return table
}()

func enumIs[E ~int32](want, got E) bool { return want == 0 || want == got }

func textIs(want string, got []byte) bool { return want == "" || want == string(got) }
