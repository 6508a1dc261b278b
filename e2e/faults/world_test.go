//go:build e2e

package faults

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

//go:embed testdata/team.rego
var teamRules string

var teamPolicy = map[string]string{"team.rego": teamRules}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is some replicas on one store, their clients, and the faults that can befall them.
type world struct {
	*history
	t        *testing.T
	seed     uint64
	random   *rand.Rand
	replicas []*rig.Server
	doors    []link // through which clients reach each replica
	// faults break something for about the given time, and mend it before they return.
	faults map[string]func(time.Duration)

	decisions, settled atomic.Int64
	watching           sync.Map
	stall              sync.Mutex // held to stall one watcher
}

// newWorld starts a replica for each Redis URL, or one on the embedded store for the empty URL.
func newWorld(t *testing.T, durable bool, urls ...string) *world {
	w := &world{history: newHistory(), t: t}
	for _, url := range urls {
		replica := rig.Start(t, rig.Options{Redis: url, Policy: teamPolicy, Args: []string{fmt.Sprint("--durable=", durable)}})
		w.replicas, w.doors = append(w.replicas, replica), append(w.doors, newLink(t, replica.Addr))
	}
	w.faults = map[string]func(time.Duration){
		"kill -9 of a replica": func(d time.Duration) {
			replica := pick(w, w.replicas)
			replica.Kill()
			pause(t.Context(), d/2)
			replica.Restart()
		},
		"SIGTERM of a replica": func(time.Duration) {
			replica := pick(w, w.replicas)
			replica.Stop()
			replica.Restart()
		},
		"replies to clients lost": func(d time.Duration) { pick(w, w.doors).dropReplies(d) },
		"stalled subscriber": func(d time.Duration) {
			w.stall.Lock()
			time.AfterFunc(4*d, w.stall.Unlock) // It lasts into the next faults.
		},
	}
	return w
}

func pick[T any](w *world, among []T) T { return among[w.random.IntN(len(among))] }

// client prefers one replica, and falls back on the others.
func (w *world) client(prefers int, token string) *sayso.Client {
	var addrs []string
	for i := range w.doors {
		addrs = append(addrs, w.doors[(prefers+i)%len(w.doors)].Listen)
	}
	client, err := sayso.Dial(sayso.Config{Addr: strings.Join(addrs, ","), Token: token})
	ok(w.t, err)
	w.t.Cleanup(func() { _ = client.Close() })
	return client
}

// goal is the least that a run must do. It also goes through every fault at least once.
type goal struct{ calls, approvals, faults int64 }

// run puts the world under load and through its faults, and checks the history.
func (w *world) run(seed uint64, g goal) violations {
	w.seed, w.random = seed, rand.New(rand.NewPCG(seed, 1<<40))
	agents, pace := 12, 10*time.Millisecond
	if *long {
		agents, pace = 32, 5*time.Millisecond
	}
	var working, serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(w.t.Context())
	defer stop()
	load, stopLoad := context.WithCancel(ctx)
	defer working.Wait()
	defer stopLoad()

	first := w.replicas[0]
	agent, viewer := first.Token("agent", "agent-1"), first.Token("viewer", "viewer-1")
	var gates []*sayso.Client
	var watchers []string
	for i := range 3 {
		approver, watcher := w.client(i, first.Token("approver", approverName(i))), w.client(i, viewer)
		name, stall := fmt.Sprint("watcher-", i+1), []sync.Locker{&w.stall, new(sync.Mutex), new(sync.Mutex)}[i]
		serving.Go(func() { w.approver(ctx, i, approver) })
		serving.Go(func() { w.watcher(ctx, name, watcher, stall) })
		testenv.Eventually(w.t, name, func() bool { _, started := w.watching.Load(name); return started })
		gates, watchers = append(gates, w.client(i, agent)), append(watchers, name)
	}
	for i := range agents {
		working.Go(func() { w.agent(load, i, gates, pace) })
	}
	injected := w.disturb(g)
	stopLoad()
	working.Wait()
	w.readBack(watchers)
	stop()
	serving.Wait()
	w.readApprovals()
	v := w.history.check()
	w.report(injected, v)
	return v
}

// disturb injects the faults in seeded rounds until the goal is met. After each, the world must recover by itself.
func (w *world) disturb(g goal) map[string]int {
	injected, total := map[string]int{}, int64(0)
	names := slices.Sorted(maps.Keys(w.faults))
	met := func() bool {
		return len(injected) == len(names) && total >= g.faults && w.decisions.Load() >= g.calls && w.settled.Load() >= g.approvals
	}
	for w.recover("the start"); !met() && !w.t.Failed(); w.recover("a round") {
		w.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		for _, name := range names {
			// Most faults pass within the time for which calls are retried. In a long run, some outlast it.
			d := time.Duration(200+w.random.IntN(400)) * time.Millisecond
			if *long && w.random.IntN(12) == 0 {
				d = 5 * time.Second
			}
			if met() {
				break
			}
			w.faults[name](d)
			injected[name]++
			total++
			w.recover(name)
		}
	}
	return injected
}

// recover waits until every replica is ready, and calls and approvals go through again.
func (w *world) recover(after string) {
	calls, approvals := int64(100), int64(5)
	if *long {
		calls, approvals = 900, 40
	}
	calls, approvals = calls+w.decisions.Load(), approvals+w.settled.Load()
	testenv.Eventually(w.t, "recovery after "+after, func() bool {
		return w.decisions.Load() >= calls && w.settled.Load() >= approvals && !slices.ContainsFunc(w.replicas, func(r *rig.Server) bool { return !ready(r) })
	})
}

func ready(server *rig.Server) bool {
	response, err := http.Get(server.URL + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// readBack reads the record, has it verified, and lets the watchers catch up.
func (w *world) readBack(watchers []string) {
	log := saysov1.NewDecisionServiceClient(w.replicas[0].Conn(w.replicas[0].AdminToken))
	for req := (&saysov1.DecisionServiceListRequest{OldestFirst: true, Limit: 1000}); ; {
		page, err := log.List(w.t.Context(), req)
		ok(w.t, err)
		w.record = append(w.record, page.GetDecisions()...)
		if req.Page = page.GetNextPage(); req.Page == "" {
			break
		}
	}
	report, err := log.Verify(w.t.Context(), &saysov1.VerifyRequest{})
	ok(w.t, err)
	w.unsound = report.GetProblems()
	newest := w.record[len(w.record)-1].GetCursor()
	testenv.Eventually(w.t, "the watchers to catch up", func() (done bool) {
		w.update(func() {
			done = !slices.ContainsFunc(watchers, func(name string) bool {
				return len(w.watched[name]) == 0 || w.watched[name][len(w.watched[name])-1] < newest
			})
		})
		return done
	})
}

// readApprovals reads how each approval that anybody saw has ended.
func (w *world) readApprovals() {
	for _, a := range w.answers {
		w.approvals[a.approval] = nil
	}
	for _, d := range w.record {
		w.approvals[d.GetApprovalId()] = nil
	}
	delete(w.approvals, "")
	desk := saysov1.NewApprovalServiceClient(w.replicas[0].Conn(w.replicas[0].AdminToken))
	for id := range w.approvals {
		found, err := desk.Get(w.t.Context(), &saysov1.ApprovalServiceGetRequest{Id: id})
		if status.Code(err) != codes.NotFound {
			ok(w.t, err)
		}
		w.approvals[id] = found.GetApproval()
	}
}

func (w *world) report(injected map[string]int, v violations) {
	by, faults := map[string]int{}, 0
	for _, c := range w.calls {
		if c.recorded() {
			by[strings.ToLower(strings.TrimPrefix(c.decision.GetDecidedBy().String(), "DECIDED_BY_"))]++
		} else {
			by["denied as unavailable"]++
		}
	}
	for _, count := range injected {
		faults += count
	}
	w.t.Logf("seed %d: %d calls %v, %d approvals, %d faults %v", w.seed, len(w.calls), by, len(w.approvals), faults, injected)
	for _, invariant := range slices.Sorted(maps.Keys(v)) {
		w.t.Logf("broken %d times: %s; first: %s", len(v[invariant]), invariant, v[invariant][0])
	}
}
