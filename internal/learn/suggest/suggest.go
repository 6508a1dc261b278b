// Package suggest turns people's repeated answers into rules. It needs no model, gives the same rules for the same
// record, and applies nothing.
//
// It reads the record twice. The first pass sorts the actions that people were asked about into families, and drafts a
// rule for each family that got one answer often enough. The second judges every decision with the drafts in the
// policy, so a rule's evidence is what it really matches, and one that contradicts anybody is dropped.
package suggest

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/learn/regotext"
	"github.com/sayso-gate/sayso/policy"
)

const (
	// DefaultAnswers is how often people must have given one answer, unless told otherwise.
	DefaultAnswers = 3
	// variety is how many different values people must have approved before a part of a call is left open.
	variety = 3

	pack           = "learned"
	maxSuggestions = 100
	maxWithheld    = 50
)

// Options says which policy the suggestions are for.
type Options struct {
	// Files are the policy's own, or nil for the shipped packs alone.
	Files fs.FS
	// Mode is what the server's settings force on it.
	Mode policy.Mode
	// Answers is how often people must have given one answer. Zero means [DefaultAnswers].
	Answers int
	// Workers is how many goroutines judge. Zero means one.
	Workers int
}

// draft is a rule that has not been tried on the record yet.
type draft struct {
	shape
	id    string
	rules []regotext.Rule
	// seen holds the actions that it was drawn from.
	seen []*sample
	evidence
}

func (d *draft) denies() bool { return d.rules[0].Set == "deny" }

// Mine returns the rules that the answers in source call for. The caller sets the coverage.
func Mine(ctx context.Context, source history.Source, opts Options) (*saysov1.SuggestResponse, error) {
	opts.Answers, opts.Workers = cmp.Or(opts.Answers, DefaultAnswers), max(opts.Workers, 1)
	running, err := opts.load(nil)
	if err != nil {
		return nil, fmt.Errorf("the policy does not load:\n%w", err)
	}
	m := &miner{Options: opts, running: running, families: map[string][]*sample{}, room: maxSampleBytes}
	if err := source.Each(ctx, func(e history.Entry) { m.observe(ctx, e) }); err != nil {
		return nil, err
	}
	m.draftAll(ctx)
	if err := m.try(ctx, source); err != nil {
		return nil, err
	}
	return m.response()
}

type miner struct {
	Options
	running  *policy.Policy
	families map[string][]*sample
	room     int // for more samples, in bytes
	drafts   []*draft
	withheld []*saysov1.Withheld
}

// load loads the policy with more files.
func (o Options) load(more map[string]string) (*policy.Policy, error) {
	p, err := policy.Load(overlay(o.Files, more))
	if err != nil {
		return nil, err
	}
	return p.WithMode(o.Mode)
}

func (m *miner) withhold(seen []*sample, cause string) {
	if n := calls(seen); n >= m.Answers {
		m.withheld = append(m.withheld, &saysov1.Withheld{Title: seen[0].title, Answers: int64(n), Cause: cause})
	}
}

func (m *miner) response() (*saysov1.SuggestResponse, error) {
	out := &saysov1.SuggestResponse{}
	for _, d := range m.drafts {
		if cause := d.objection(m.Answers); cause != "" {
			m.withhold(d.seen, cause)
			continue
		}
		s, err := d.suggestion()
		if err != nil {
			return nil, err
		}
		out.Suggestions = append(out.Suggestions, s)
	}
	slices.SortStableFunc(out.Suggestions, func(a, b *saysov1.Suggestion) int {
		return cmp.Compare(b.GetApprovals()+b.GetRejections(), a.GetApprovals()+a.GetRejections())
	})
	slices.SortStableFunc(m.withheld, func(a, b *saysov1.Withheld) int {
		return cmp.Or(cmp.Compare(b.GetAnswers(), a.GetAnswers()), strings.Compare(a.GetTitle(), b.GetTitle()))
	})
	out.Withheld = m.withheld[:min(len(m.withheld), maxWithheld)]
	return out, nil
}
