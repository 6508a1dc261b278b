package decision

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	defaultBuckets = 60
	maxBuckets     = 10_080 // a week of minutes
	minuteMicros   = int64(time.Minute / time.Microsecond)
)

// waitBounds are the upper bounds of the histogram of people's answers. Seals store its bars.
var waitBounds = [...]time.Duration{5 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 10 * time.Minute}

// tally counts the decisions of a run.
type tally struct {
	Minutes []minute                   `json:"minutes,omitempty"`
	Rules   map[string]*int64          `json:"rules,omitempty"`
	Waits   [len(waitBounds) + 1]int64 `json:"waits"`
}

type minute struct {
	Unix      int64 `json:"unix"` // minutes since 1970
	Allowed   int64 `json:"allowed,omitempty"`
	Rewritten int64 `json:"rewritten,omitempty"`
	Denied    int64 `json:"denied,omitempty"`
	Prompted  int64 `json:"prompted,omitempty"`
	ByPerson  int64 `json:"by_person,omitempty"`
}

func (t *tally) add(f *facts) {
	if !f.isDecision {
		return
	}
	unix := f.time / minuteMicros
	i, found := slices.BinarySearchFunc(t.Minutes, unix, func(m minute, unix int64) int { return cmp.Compare(m.Unix, unix) })
	if !found {
		t.Minutes = slices.Insert(t.Minutes, i, minute{Unix: unix})
	}
	m := &t.Minutes[i]
	switch f.verdict {
	case saysov1.Verdict_VERDICT_ALLOW:
		m.Allowed++
	case saysov1.Verdict_VERDICT_REWRITE:
		m.Rewritten++
	case saysov1.Verdict_VERDICT_ASK:
		m.Prompted++
	default:
		m.Denied++
	}
	if f.decidedBy == saysov1.DecidedBy_DECIDED_BY_PERSON {
		m.ByPerson++
		bar, _ := slices.BinarySearch(waitBounds[:], f.waited)
		t.Waits[bar]++
	}
	for _, rule := range f.rules {
		count := t.Rules[string(rule)]
		if count == nil {
			if t.Rules == nil {
				t.Rules = map[string]*int64{}
			}
			count = new(int64)
			t.Rules[string(rule)] = count
		}
		*count++
	}
}

// Stats counts the decisions since a time. It adds up seals, and reads only the run that the time
// falls in and the records that are not sealed yet.
func (l *Log) Stats(ctx context.Context, req *saysov1.StatsRequest) (*saysov1.StatsResponse, error) {
	now := l.store.Now()
	since, err := bound("since", req.GetSince(), now.Add(-24*time.Hour).UnixMicro())
	if err != nil {
		return nil, err
	}
	since = max(since, 0)
	sum, err := newStats(since, now, req.GetStep())
	if err != nil {
		return nil, err
	}
	v, err := l.view(ctx)
	if err != nil {
		return nil, failure(err)
	}
	for _, s := range v.seals {
		if s.Earliest >= since {
			sum.add(&s.Tally)
		}
	}
	var rest tally
	w := v.walk(func(s *seal) bool { return s.Earliest < since && since <= s.Latest })
	err = w.each(ctx, l.store, func(_ store.Entry, f *facts) error {
		if f.time >= since {
			rest.add(f)
		}
		return nil
	})
	if err != nil {
		return nil, failure(err)
	}
	sum.add(&rest)
	return sum.StatsResponse, nil
}

// stats adds tallies up. Its first bucket starts at minute first, and each is step minutes wide.
type stats struct {
	*saysov1.StatsResponse
	first, step int64
}

func newStats(since int64, now time.Time, width *durationpb.Duration) (*stats, error) {
	first := since / minuteMicros
	span := max(now.UnixMicro()/minuteMicros-first, 0)
	step := max((span+defaultBuckets-1)/defaultBuckets, 1)
	if width != nil {
		step = width.GetSeconds() / 60
		if step < 1 || width.GetSeconds()%60 != 0 || width.GetNanos() != 0 {
			return nil, fault.Invalid.Errorf("the step is %s: give a whole number of minutes", width.AsDuration())
		}
	}
	buckets := span/step + 1
	if buckets > maxBuckets+1 {
		return nil, fault.Invalid.Errorf("that makes %d buckets, and the most is %d: give a wider step or a later start", buckets, maxBuckets)
	}
	s := &stats{first: first, step: step, StatsResponse: &saysov1.StatsResponse{
		Total: &saysov1.Counts{Start: timestamppb.New(time.UnixMicro(since))},
		Rules: map[string]int64{},
	}}
	for i := range buckets {
		s.Buckets = append(s.Buckets, &saysov1.Counts{Start: &timestamppb.Timestamp{Seconds: (first + i*step) * 60}})
	}
	for _, upTo := range waitBounds {
		s.Waits = append(s.Waits, &saysov1.WaitBucket{UpTo: durationpb.New(upTo)})
	}
	s.Waits = append(s.Waits, new(saysov1.WaitBucket))
	return s, nil
}

func (s *stats) add(t *tally) {
	for _, m := range t.Minutes {
		// A decision made since the clock was read goes into the last bucket.
		bucket := s.Buckets[min(max(m.Unix-s.first, 0)/s.step, int64(len(s.Buckets)-1))]
		for _, counts := range []*saysov1.Counts{s.Total, bucket} {
			counts.Allowed += m.Allowed
			counts.Rewritten += m.Rewritten
			counts.Denied += m.Denied
			counts.Prompted += m.Prompted
			counts.ByPerson += m.ByPerson
		}
	}
	for rule, count := range t.Rules {
		if count != nil {
			s.Rules[rule] += *count
		}
	}
	for bar, count := range t.Waits {
		s.Waits[bar].Count += count
	}
}
