package decision

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/redis"
)

func (f *fixture) stream(name store.Stream) (entries, bytes int) {
	f.tb.Helper()
	for r := (store.Range{Stream: name, Limit: 1000}); ; {
		found := must(f.Read(f.tb.Context(), r))(f.tb)
		if len(found) == 0 {
			return entries, bytes
		}
		for _, entry := range found {
			entries, bytes, r.From = entries+1, bytes+len(entry.Data), entry.Cursor
		}
	}
}

func TestRetentionInBytes(t *testing.T) {
	const limit = 40_000
	f := newFixture(t, limit)
	f.fill(10)
	f.seal()
	early := f.verify("").GetHead()
	page := must(f.log.List(t.Context(), &listRequest{Limit: 1, OldestFirst: true}, nil))(t).GetNextPage()
	for range 8 {
		f.fill(150)
		f.seal()
	}
	kept, bytes := f.stream(store.Decisions)
	if seals, _ := f.stream(store.Seals); bytes > limit || bytes < limit*3/4 || seals > 8 {
		t.Errorf("%d bytes and %d seals are kept", bytes, seals)
	}
	listed := f.all(&listRequest{OldestFirst: true}, nil)
	equal(t, "the oldest decision", listed[0], f.records[len(f.records)-kept].GetDecision())
	report := f.verify("")
	equal(t, "problems", report.GetProblems(), []string{})
	equal(t, "sealed", int(report.GetSealed()), kept)
	equal(t, "problems with an anchor that is gone", len(f.verify(early).GetProblems()), 1)

	gone := f.records[0].GetDecision().GetCursor()
	_, errPage := f.log.List(t.Context(), &listRequest{OldestFirst: true, Page: page}, nil)
	_, errAt := At(t.Context(), f, store.Cursor(gone))
	for _, err := range []error{errPage, errAt, f.log.Watch(t.Context(), &watchRequest{Cursor: gone}, nil, nil)} {
		if !errors.Is(err, fault.Trimmed) {
			t.Errorf("got %v, want it trimmed", err)
		}
	}
}

func TestRetentionInAge(t *testing.T) {
	f := newFixture(t, 0)
	f.fill(20)
	must(f.Write(t.Context(), store.Write{Appends: []store.Append{{Stream: store.Approvals, Data: []byte("change")}}}))(t)
	for _, step := range []struct {
		after                time.Duration
		decisions, approvals int
	}{{0, 20, 1}, {DefaultMaxAge - time.Hour, 20, 0}, {DefaultMaxAge + time.Hour, 0, 0}} {
		f.ahead.Store(int64(step.after))
		f.seal()
		decisions, _ := f.stream(store.Decisions)
		approvals, _ := f.stream(store.Approvals)
		equal(t, "after "+step.after.String(), []int{decisions, approvals}, []int{step.decisions, step.approvals})
		equal(t, "problems", f.verify("").GetProblems(), []string{})
	}
	// An idle log writes nothing.
	before := must(f.log.state(t.Context()))(t).version
	f.ahead.Add(int64(DefaultMaxAge))
	f.seal()
	equal(t, "the state's version", must(f.log.state(t.Context()))(t).version, before)
}

func TestApprovalsAreBoundedInBytes(t *testing.T) {
	f := newFixture(t, 0)
	for range 20 {
		must(f.Write(t.Context(), store.Write{Appends: []store.Append{{Stream: store.Approvals, Data: make([]byte, 1<<20)}}}))(t)
	}
	f.seal()
	_, bytes := f.stream(store.Approvals)
	equal(t, "bytes kept", bytes, approvalBytes)
}

// Three replicas seal and trim as fast as they can, while records arrive and the record is verified.
func TestReplicasShareOneChain(t *testing.T) {
	url := redistest.Start(t).URL + "?timeout=1m"
	connect := func() store.Store {
		s := must(redis.Open(t.Context(), redis.Config{URL: url}))(t)
		t.Cleanup(func() { _ = s.Close() })
		return s
	}
	f := newFixture(t, 30_000)
	_ = f.Close()
	f.Store = connect()
	ctx, stop := context.WithCancel(t.Context())
	var sealers sync.WaitGroup
	defer sealers.Wait()
	defer stop()
	for range 3 {
		u := &upkeep{Log: New(Config{Store: connect(), MaxBytes: 30_000})}
		sealers.Go(func() {
			for ctx.Err() == nil {
				sealed, err := u.pass(ctx, true)
				if err != nil && ctx.Err() == nil {
					t.Error(err)
				}
				_ = u.store.Wait(ctx, store.Decisions, sealed)
			}
		})
	}
	for range 25 {
		f.fill(30)
		equal(t, "problems", f.verify("").GetProblems(), []string{})
	}
	testenv.Eventually(t, "all to be sealed", func() bool { return f.verify("").GetUnsealed() == 0 })
	if newest := must(f.log.List(t.Context(), &listRequest{Limit: 1}, nil))(t); !proto.Equal(newest.GetDecisions()[0], f.records[749].GetDecision()) {
		t.Errorf("the newest is %v", newest)
	}
}

func TestRunSealsByItselfAndOnTheWayOut(t *testing.T) {
	f := newFixture(t, 0)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { f.log.Run(ctx) })
	f.fill(2)
	testenv.Eventually(t, "a seal", func() bool { return f.verify("").GetSealed() == 2 })
	f.fill(1)
	stop()
	running.Wait()
	equal(t, "sealed", f.verify("").GetSealed(), int64(3))
}
