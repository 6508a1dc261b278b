package decision

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/sqlite"
)

// fixture is a log on a real store whose clock can be moved, and which counts the records that are read.
type fixture struct {
	store.Store
	tb      testing.TB
	dir     string
	log     *Log
	sealer  *upkeep
	random  *rand.Rand
	ahead   atomic.Int64
	read    atomic.Int64
	records []*saysov1.Record // all that was recorded, with cursors
}

// newFixture keeps maxBytes, and so closes a run at an eighth of that.
func newFixture(tb testing.TB, maxBytes int64) *fixture {
	tb.Helper()
	f := &fixture{tb: tb, dir: tb.TempDir(), random: rand.New(rand.NewPCG(1, 2))}
	f.Store = must(sqlite.Open(tb.Context(), sqlite.Config{Dir: f.dir}))(tb)
	tb.Cleanup(func() { _ = f.Close() })
	f.log = New(Config{Store: f, MaxBytes: maxBytes})
	f.sealer = &upkeep{Log: f.log}
	return f
}

func (f *fixture) Now() time.Time { return f.Store.Now().Add(time.Duration(f.ahead.Load())) }

func (f *fixture) Read(ctx context.Context, r store.Range) ([]store.Entry, error) {
	entries, err := f.Store.Read(ctx, r)
	if r.Stream == store.Decisions {
		f.read.Add(int64(len(entries)))
	}
	return entries, err
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func equal(tb testing.TB, what string, got, want any) {
	tb.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform(), cmpopts.EquateEmpty()); diff != "" {
		tb.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// decision makes up the nth decision. They are a second apart, give or take, and began two hours ago.
// Sessions come and go, so that most runs lack most of them.
func (f *fixture) decision(n int) *saysov1.Decision {
	pick := f.random.IntN
	at := time.Now().Add(-2*time.Hour + time.Duration(n+pick(5))*time.Second).Truncate(time.Microsecond)
	d := &saysov1.Decision{
		Id: ident.New(at), Time: timestamppb.New(at), Phase: saysov1.Phase(1 + pick(2)), Verdict: saysov1.Verdict(1 + pick(4)),
		RulesVerdict: saysov1.Verdict(1 + pick(4)), DecidedBy: saysov1.DecidedBy(1 + pick(3)), Waited: durationpb.New(time.Duration(pick(700)) * time.Second),
		Caller: &saysov1.Caller{Name: fmt.Sprint("agent-", pick(3)), User: fmt.Sprint("user-", pick(2))},
		Call:   &saysov1.ToolCall{SessionId: fmt.Sprint("s", n/30+pick(2)), Tool: []string{"Bash", "Read"}[pick(2)], Arguments: fmt.Sprintf(`{"n":"Arg%d"}`, pick(20))},
		Title:  fmt.Sprint("Título", pick(20)), Message: fmt.Sprint("Message", pick(20)),
	}
	for range pick(3) {
		d.Reasons = append(d.Reasons, &saysov1.Reason{Rule: fmt.Sprint("rule.", pick(4)), Text: "because"})
	}
	return d
}

func asRecord(d *saysov1.Decision) *saysov1.Record {
	return &saysov1.Record{Entry: &saysov1.Record_Decision{Decision: d}}
}

func (f *fixture) record(records ...*saysov1.Record) {
	f.tb.Helper()
	var w store.Write
	for _, record := range records {
		w.Appends = append(w.Appends, must(Append(record))(f.tb))
	}
	first := must(must(f.Write(f.tb.Context(), w))(f.tb).Cursor.Stamp())(f.tb)
	for i, record := range records {
		if d := record.GetDecision(); d != nil {
			d.Cursor = string(store.CursorOf(first + int64(i)))
		}
	}
	f.records = append(f.records, records...)
}

func (f *fixture) fill(n int) {
	f.tb.Helper()
	records := make([]*saysov1.Record, n)
	for i := range records {
		records[i] = asRecord(f.decision(len(f.records) + i))
	}
	f.record(records...)
}

func (f *fixture) seal() {
	f.tb.Helper()
	must(f.sealer.pass(f.tb.Context(), true))(f.tb)
}

// sealSmall seals in runs of about 5 KB, and trims nothing.
func (f *fixture) sealSmall() {
	f.tb.Helper()
	small := &upkeep{Log: New(Config{Store: f, MaxBytes: 40_000})}
	if err := small.seal(f.tb.Context(), must(small.state(f.tb.Context()))(f.tb)); err != nil {
		f.tb.Fatal(err)
	}
}

// all follows the pages to the end.
func (f *fixture) all(req *saysov1.DecisionServiceListRequest, visible Visible) (found []*saysov1.Decision) {
	f.tb.Helper()
	for {
		page := must(f.log.List(f.tb.Context(), req, visible))(f.tb)
		found = append(found, page.GetDecisions()...)
		if req.Page = page.GetNextPage(); req.Page == "" {
			return found
		}
	}
}

func (f *fixture) verify(anchor string) *saysov1.VerifyResponse {
	f.tb.Helper()
	return must(f.log.Verify(f.tb.Context(), &saysov1.VerifyRequest{Anchor: anchor}))(f.tb)
}
