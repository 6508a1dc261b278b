package decision

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

type listRequest = saysov1.DecisionServiceListRequest

// plainMatch is the filter as the API describes it, on a decoded decision.
func plainMatch(f *saysov1.DecisionFilter, d *saysov1.Decision) bool {
	text := strings.ToLower(d.Title + "\n" + d.Call.Arguments + "\n" + d.Message)
	return (f.Verdict == 0 || f.Verdict == d.Verdict) && (f.RulesVerdict == 0 || f.RulesVerdict == d.RulesVerdict) &&
		(f.DecidedBy == 0 || f.DecidedBy == d.DecidedBy) && (f.Phase == 0 || f.Phase == d.Phase) &&
		(f.Agent == "" || f.Agent == d.Caller.Name) && (f.User == "" || f.User == d.Caller.User) &&
		(f.SessionId == "" || f.SessionId == d.Call.SessionId) && (f.Tool == "" || f.Tool == d.Call.Tool) &&
		(f.Rule == "" || slices.ContainsFunc(d.Reasons, func(r *saysov1.Reason) bool { return r.Rule == f.Rule })) &&
		(f.Since == nil || !d.Time.AsTime().Before(f.Since.AsTime())) && (f.Until == nil || d.Time.AsTime().Before(f.Until.AsTime())) &&
		strings.Contains(text, strings.ToLower(f.Search))
}

func ids(decisions []*saysov1.Decision) (ids []string) {
	for _, d := range decisions {
		ids = append(ids, d.GetId()+"@"+d.GetCursor())
	}
	return ids
}

func TestPagesEqualAPlainScan(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(300)
	f.sealSmall()
	f.fill(30)
	at := func(n int) *timestamppb.Timestamp { return f.records[n].GetDecision().GetTime() }
	filters := []*saysov1.DecisionFilter{
		{}, {Verdict: 3}, {RulesVerdict: 4}, {DecidedBy: 2}, {Phase: 2}, {Agent: "agent-1"}, {User: "user-0"}, {Tool: "Read"}, {Rule: "rule.2"},
		{SessionId: "s0"}, {SessionId: "s4"}, {SessionId: "s10"}, {Agent: "nobody"}, {Search: "TÍTULO7"}, {Search: "arg3"}, {Search: "message5"},
		{Since: at(200)}, {Until: at(40)}, {Since: at(100), Until: at(140), Verdict: 1},
	}
	for range 12 {
		mixed := proto.CloneOf(filters[f.random.IntN(len(filters))])
		proto.Merge(mixed, filters[f.random.IntN(len(filters))])
		filters = append(filters, mixed)
	}
	for i, filter := range filters {
		var visible Visible
		if i%3 == 2 {
			visible = func(r *saysov1.Record) bool { return r.GetDecision().GetCaller().GetName() != "agent-2" }
		}
		var want []*saysov1.Decision
		for _, record := range f.records {
			if plainMatch(filter, record.GetDecision()) && visible.shows(record) {
				want = append(want, record.GetDecision())
			}
		}
		limit := int32(10 + f.random.IntN(100))
		equal(t, fmt.Sprint("oldest first: ", filter), ids(f.all(&listRequest{Filter: filter, Limit: limit, OldestFirst: true}, visible)), ids(want))
		slices.Reverse(want)
		equal(t, fmt.Sprint("newest first: ", filter), ids(f.all(&listRequest{Filter: filter, Limit: limit}, visible)), ids(want))
	}
}

func TestSealsSpareReads(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(2500)
	f.sealSmall()
	wanted := f.records[1200].GetDecision()
	for name, query := range map[string]func(){
		"a session":    func() { f.all(&listRequest{Filter: &saysov1.DecisionFilter{SessionId: "s40"}}, nil) },
		"unknown rule": func() { f.all(&listRequest{Filter: &saysov1.DecisionFilter{Rule: "none"}, OldestFirst: true}, nil) },
		"stats":        func() { must(f.log.Stats(t.Context(), &saysov1.StatsRequest{Since: wanted.GetTime()}))(t) },
		"get": func() {
			got := must(f.log.Get(t.Context(), &saysov1.DecisionServiceGetRequest{Id: " " + strings.ToUpper(wanted.GetId())}, nil))(t)
			equal(t, "the decision", got.GetDecision(), wanted)
		},
	} {
		f.read.Store(0)
		if query(); f.read.Load() > 2*readAhead {
			t.Errorf("%s read %d of 2500 records", name, f.read.Load())
		}
	}
}

func TestOldestFirstEndsWhereItsWatchBegins(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(4)
	first := must(f.log.List(t.Context(), &listRequest{Limit: 2, OldestFirst: true}, nil))(t)
	f.fill(2)
	second := must(f.log.List(t.Context(), &listRequest{Limit: 2, OldestFirst: true, Page: first.GetNextPage()}, nil))(t)
	last := f.records[3].GetDecision()
	equal(t, "the last page", second, &saysov1.DecisionServiceListResponse{
		Decisions: []*saysov1.Decision{f.records[2].GetDecision(), last}, Cursor: last.GetCursor(),
	})
}

func TestPagesAreBoundedInBytes(t *testing.T) {
	f := newFixture(t, 0)
	for n := range 70 {
		d := f.decision(n)
		d.Call.Arguments = strings.Repeat("x", 64<<10)
		f.record(asRecord(d))
	}
	if size := proto.Size(must(f.log.List(t.Context(), &listRequest{}, nil))(t)); size > 3<<20 {
		t.Errorf("a page of %d bytes", size)
	}
	equal(t, "decisions", len(f.all(&listRequest{}, nil)), 70)
}

func TestAPageHasItsPromptsAnswersWithoutReadingTheRecordBetween(t *testing.T) {
	f := newFixture(t, 0)
	const prompts, between = 20, 2000
	var want []*saysov1.Event
	for n := range prompts {
		d := f.decision(n)
		d.Verdict = saysov1.Verdict_VERDICT_ASK
		if f.record(asRecord(d)); n%2 == 0 {
			want = append(want, &saysov1.Event{DecisionId: d.GetId(), Kind: saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED})
		}
	}
	f.fill(between)
	for _, e := range want {
		f.record(&saysov1.Record{Entry: &saysov1.Record_Event{Event: e}})
	}
	f.sealSmall()
	f.read.Store(0)
	equal(t, "the events", must(f.log.List(t.Context(), &listRequest{OldestFirst: true, Limit: prompts}, nil))(t).GetEvents(), want)
	if read := f.read.Load(); read > between/4 {
		t.Errorf("one page read %d records", read)
	}
}

func TestEventsComeWithTheirDecision(t *testing.T) {
	f := newFixture(t, 0)
	d := f.decision(0)
	d.ApprovalId = "approval"
	events := []*saysov1.Event{{ApprovalId: "approval", Text: "told"}, {DecisionId: d.GetId(), Text: "answered"}, {Text: "paused"}, {DecisionId: d.GetId(), Text: "hidden"}}
	f.record(asRecord(d))
	for _, e := range events {
		f.fill(40)
		f.record(&saysov1.Record{Entry: &saysov1.Record_Event{Event: e}})
	}
	f.sealSmall()
	visible := func(r *saysov1.Record) bool { return r.GetEvent().GetText() != "hidden" }
	equal(t, "Get", must(f.log.Get(t.Context(), &saysov1.DecisionServiceGetRequest{Id: d.GetId()}, visible))(t).GetEvents(), events[:2])
	equal(t, "List", must(f.log.List(t.Context(), &listRequest{OldestFirst: true, Limit: 1000}, visible))(t).GetEvents(), events[:2])
}

func TestBadRequests(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(3)
	ctx := t.Context()
	page := must(f.log.List(ctx, &listRequest{Limit: 1}, nil))(t).GetNextPage()
	list := func(req *listRequest) error { _, err := f.log.List(ctx, req, nil); return err }
	stats := func(req *saysov1.StatsRequest) error { _, err := f.log.Stats(ctx, req); return err }
	get := func(id string) error {
		_, err := f.log.Get(ctx, &saysov1.DecisionServiceGetRequest{Id: id}, func(*saysov1.Record) bool { return false })
		return err
	}
	watch := func(cursor store.Cursor) error {
		return f.log.Watch(ctx, &saysov1.DecisionServiceWatchRequest{Cursor: string(cursor)}, nil, nil)
	}
	_, anchor := f.log.Verify(ctx, &saysov1.VerifyRequest{Anchor: "abc-def"})
	for kind, errs := range map[fault.Kind][]error{
		fault.Invalid: {
			list(&listRequest{Limit: -1}), list(&listRequest{Page: "older.."}), list(&listRequest{Page: page, OldestFirst: true}),
			list(&listRequest{Filter: &saysov1.DecisionFilter{Since: &timestamppb.Timestamp{Seconds: 1 << 60}}}),
			stats(&saysov1.StatsRequest{Step: durationpb.New(90 * time.Second)}), stats(&saysov1.StatsRequest{Step: durationpb.New(-time.Minute)}),
			stats(&saysov1.StatsRequest{Since: &timestamppb.Timestamp{}, Step: durationpb.New(time.Minute)}),
			get(""), watch("nonsense"), watch(store.CursorAt(time.Now().Add(time.Hour))), anchor,
		},
		fault.NotFound: {get("nonsense"), get("0123456789ab0123456789ab"), get(f.records[0].GetDecision().GetId())},
	} {
		for i, err := range errs {
			if !errors.Is(err, kind) {
				t.Errorf("case %d: got %v, want %s", i, err, kind)
			}
		}
	}
}

func TestStatsEqualAPlainCount(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(400)
	f.sealSmall()
	f.fill(30)
	since := f.records[100].GetDecision().GetTime()
	got := must(f.log.Stats(t.Context(), &saysov1.StatsRequest{Since: since, Step: durationpb.New(2 * time.Minute)}))(t)

	want := &saysov1.StatsResponse{Total: &saysov1.Counts{Start: since}, Rules: map[string]int64{}}
	start := since.AsTime().Truncate(time.Minute)
	for i := range got.GetBuckets() {
		want.Buckets = append(want.Buckets, &saysov1.Counts{Start: timestamppb.New(start.Add(time.Duration(2*i) * time.Minute))})
	}
	for _, bar := range got.GetWaits() {
		want.Waits = append(want.Waits, &saysov1.WaitBucket{UpTo: bar.GetUpTo()})
	}
	for _, record := range f.records {
		d := record.GetDecision()
		if d.Time.AsTime().Before(since.AsTime()) {
			continue
		}
		person := d.DecidedBy == saysov1.DecidedBy_DECIDED_BY_PERSON
		for _, c := range []*saysov1.Counts{want.Total, want.Buckets[d.Time.AsTime().Sub(start)/(2*time.Minute)]} {
			*[]*int64{nil, &c.Allowed, &c.Rewritten, &c.Denied, &c.Prompted}[d.Verdict]++
			if person {
				c.ByPerson++
			}
		}
		if person {
			want.Waits[slices.IndexFunc(want.Waits, func(w *saysov1.WaitBucket) bool { return w.UpTo == nil || d.Waited.Seconds <= w.UpTo.Seconds })].Count++
		}
		for n := range 4 {
			if rule := fmt.Sprint("rule.", n); plainMatch(&saysov1.DecisionFilter{Rule: rule}, d) {
				want.Rules[rule]++
			}
		}
	}
	equal(t, "the counts", got, want)
	if day := must(f.log.Stats(t.Context(), &saysov1.StatsRequest{}))(t); len(day.GetBuckets()) != 61 {
		t.Errorf("a day has %d buckets", len(day.GetBuckets()))
	}
}

func TestANewerRecordIsRefused(t *testing.T) {
	f := newFixture(t, 0)
	newer := asRecord(f.decision(0))
	newer.Version = Version + 1
	receipt := must(f.Write(t.Context(), store.Write{Appends: []store.Append{{Stream: store.Decisions, Data: must(proto.Marshal(newer))(t)}}}))(t)
	if _, err := At(t.Context(), f, receipt.Cursor); err == nil || !strings.Contains(err.Error(), "upgrade sayso") {
		t.Errorf("got %v", err)
	}
}

func FuzzFacts(f *testing.F) {
	f.Add([]byte("\x08\x01\x12\x0b\x0a\x02id\x42\x05\x0a\x03a.b"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var read facts
		read.read(data)
		s := newSeal(0, link{})
		s.add(store.Entry{Data: data}, &read)
		if _, err := json.Marshal(s); err != nil || s.Bytes != int64(len(data)) {
			t.Errorf("%+v: %v", s, err)
		}
	})
}

// BenchmarkMillion queries a million decisions. Its setup also shows what sealing costs.
func BenchmarkMillion(b *testing.B) {
	f := newFixture(b, 0)
	for range 1000 {
		f.fill(1000)
	}
	wanted := f.records[5000].GetDecision()
	f.records = nil
	started := time.Now()
	f.seal()
	b.Logf("sealing took %s a record", time.Since(started)/1e6)
	for _, query := range []struct {
		name string
		run  func()
	}{
		{"first page", func() { must(f.log.List(b.Context(), &listRequest{}, nil))(b) }},
		{"old session", func() {
			f.all(&listRequest{Filter: &saysov1.DecisionFilter{SessionId: wanted.GetCall().GetSessionId()}}, nil)
		}},
		{"get", func() { must(f.log.Get(b.Context(), &saysov1.DecisionServiceGetRequest{Id: wanted.GetId()}, nil))(b) }},
		{"stats", func() { must(f.log.Stats(b.Context(), &saysov1.StatsRequest{Since: wanted.GetTime()}))(b) }},
		{"search all", func() { f.all(&listRequest{Filter: &saysov1.DecisionFilter{Search: "absent"}}, nil) }},
		{"verify", func() { f.verify("") }},
	} {
		b.Run(query.name, func(b *testing.B) {
			for b.Loop() {
				query.run()
			}
		})
	}
}
