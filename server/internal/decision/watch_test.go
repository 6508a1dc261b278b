package decision

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

type (
	watchRequest  = saysov1.DecisionServiceWatchRequest
	watchResponse = saysov1.DecisionServiceWatchResponse
)

// watch returns the cursor that a watch starts after, and its first n records. Once it has started, it calls then.
func (f *fixture) watch(req *watchRequest, visible Visible, n int, then func()) (start string, got []*saysov1.Record) {
	f.tb.Helper()
	enough := errors.New("enough")
	err := f.log.Watch(f.tb.Context(), req, visible, func(m *watchResponse) error {
		switch {
		case start == "":
			start = m.GetCursor()
			then()
		case m.GetDecision() != nil:
			equal(f.tb, "the cursor", m.GetCursor(), m.GetDecision().GetCursor())
			got = append(got, &saysov1.Record{Version: Version, Entry: &saysov1.Record_Decision{Decision: m.GetDecision()}})
		case m.GetEvent() != nil:
			got = append(got, &saysov1.Record{Version: Version, Entry: &saysov1.Record_Event{Event: m.GetEvent()}})
		}
		if len(got) == n {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		f.tb.Fatal(err)
	}
	return start, got
}

func TestWatchStartsWhereItIsAsked(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(3)
	start, got := f.watch(&watchRequest{}, nil, 2, func() { f.fill(2) })
	equal(t, "now", start, f.records[2].GetDecision().GetCursor())
	equal(t, "from now", got, f.records[3:])
	_, got = f.watch(&watchRequest{FromStart: true}, nil, 6, func() { f.fill(1) })
	equal(t, "from the start", got, f.records)
	_, got = f.watch(&watchRequest{Cursor: f.records[0].GetDecision().GetCursor()}, nil, 5, func() {})
	equal(t, "from a cursor", got, f.records[1:])
}

func TestWatchFiltersDecisionsAndEvents(t *testing.T) {
	f := newFixture(t, 0)
	for _, agent := range []string{"other", "hidden", "mine"} {
		d := f.decision(0)
		d.Caller, d.Call.SessionId = &saysov1.Caller{Name: agent, User: "user"}, "session"
		if agent == "other" {
			d.Caller.User = "other"
		}
		f.record(asRecord(d), &saysov1.Record{Entry: &saysov1.Record_Event{Event: &saysov1.Event{Time: d.GetTime(), Caller: d.GetCaller(), SessionId: "session"}}})
	}
	visible := func(r *saysov1.Record) bool {
		return r.GetDecision().GetCaller().GetName()+r.GetEvent().GetCaller().GetName() != "hidden"
	}
	filter := &saysov1.DecisionFilter{User: "user", SessionId: "session", Since: &timestamppb.Timestamp{Seconds: 1}}
	_, got := f.watch(&watchRequest{FromStart: true, Filter: filter}, visible, 2, func() {})
	equal(t, "the records", got, f.records[4:])
}

func TestACrowdOfWatchersGetsEverything(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(1)
	var watchers sync.WaitGroup
	got := make([][]*saysov1.Record, 2*crowd)
	for i := range got {
		watchers.Go(func() { _, got[i] = f.watch(&watchRequest{FromStart: true}, nil, 301, func() {}) })
	}
	for range 10 {
		f.fill(30)
	}
	watchers.Wait()
	for i := range got {
		if !slices.EqualFunc(got[i], f.records, func(a, b *saysov1.Record) bool { return proto.Equal(a, b) }) {
			t.Errorf("watcher %d did not get the record", i)
		}
	}
}
