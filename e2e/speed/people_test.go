//go:build e2e && linux

package speed

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/testenv"
)

var crowd = flag.Int("crowd", 10_000, "how many calls wait in BenchmarkCrowd, with one watcher for every 20")

func question(n int) sayso.Call {
	return sayso.Call{SessionID: fmt.Sprint("waiting-", n), Tool: "Bash", Cwd: "/home/dev/project", Arguments: fmt.Appendf(nil, `{"command":"npm install package-%d"}`, n)}
}

// BenchmarkApprovals times a card's way to an approver, and an answer's way back.
func BenchmarkApprovals(b *testing.B) {
	rows := []string{"\tcard p50\tp99\tanswer p50\tp99"}
	for _, store := range []string{"SQLite", "Redis"} {
		g := startGate(b, store)
		agent, desk := g.Client(g.token), saysov1.NewApprovalServiceClient(g.Conn(g.AdminToken))
		watch, err := desk.Watch(b.Context(), &saysov1.ApprovalServiceWatchRequest{})
		must(b, err)
		_, err = watch.Recv()
		must(b, err)
		var cards, answers sample
		for n := range 100 * *rounds {
			decided, start := make(chan sayso.Decision), time.Now()
			go func() { decided <- agent.CheckCall(b.Context(), question(n), sayso.Options{}) }()
			var card *saysov1.Approval
			for card.GetCall().GetSessionId() != question(n).SessionID {
				message, err := watch.Recv()
				must(b, err)
				card = message.GetApproval()
			}
			cards, start = append(cards, time.Since(start)), time.Now()
			_, err := desk.Resolve(b.Context(), &saysov1.ResolveRequest{Id: card.GetId(), Resolution: saysov1.Resolution_RESOLUTION_APPROVE})
			must(b, err)
			if d := <-decided; !d.Allowed() {
				b.Fatal(d.Message)
			}
			answers = append(answers, time.Since(start))
		}
		rows = append(rows, fmt.Sprintf("sayso, %s\t%v\t%v\t%v\t%v", store, cards.quantile(.5), cards.quantile(.99), answers.quantile(.5), answers.quantile(.99)))
	}
	table("Approvals", rows...)
}

// BenchmarkCrowd compares the rate of rule-decided calls on a replica that holds a crowd with its idle twin's.
func BenchmarkCrowd(b *testing.B) {
	calls := loadCorpus(b)
	rows := []string{"\tidle calls/s\tcrowded\tkept\tpeak MB"}
	for _, store := range []string{"SQLite", "Redis"} {
		idle, crowded := startGate(b, store), startGate(b, store)
		release := gather(b, crowded)
		var alone, among []float64
		for range *rounds {
			rate, _ := closedLoop(b, idle.contestant(calls), clients)
			alone = append(alone, rate)
			rate, _ = closedLoop(b, crowded.contestant(calls), clients)
			among = append(among, rate)
		}
		rows = append(rows, fmt.Sprintf("sayso, %s\t%.0f\t%.0f\t%.2f\t%.0f",
			store, median(alone), median(among), median(among)/median(alone), residentMB(b, crowded.PID(), "VmHWM")))
		release()
		idle.Kill()
		crowded.Kill()
	}
	table(fmt.Sprintf("%d waiting calls and %d watchers, half of approvals and half of one session's decisions", *crowd, *crowd/20), rows...)
}

// gather fills a server with waiting calls and watchers, and returns what sends them away.
func gather(b *testing.B, g gate) (release func()) {
	ctx, cancel := context.WithCancel(b.Context())
	var all sync.WaitGroup
	var cards atomic.Int64
	stay := func(receive func() error) {
		all.Go(func() {
			err := receive()
			for err == nil {
				err = receive()
			}
			if ctx.Err() == nil {
				b.Errorf("one of the crowd left: %v", err)
			}
		})
	}
	// Like people in a company, most watchers have few of the questions addressed to them.
	admin, bystander := g.Conn(g.AdminToken), g.Conn(g.Token("approver", "bystander", "--user", "bystander"))
	for n := range max(1, *crowd/40) {
		conn := bystander
		if n == 0 {
			conn = admin
		}
		approvals, err := saysov1.NewApprovalServiceClient(conn).Watch(ctx, &saysov1.ApprovalServiceWatchRequest{})
		must(b, err)
		stay(func() error {
			message, err := approvals.Recv()
			if message.GetApproval().GetRevision() == 1 {
				cards.Add(1)
			}
			return err
		})
		filter := &saysov1.DecisionFilter{SessionId: question(n).SessionID}
		decisions, err := saysov1.NewDecisionServiceClient(admin).Watch(ctx, &saysov1.DecisionServiceWatchRequest{Filter: filter})
		must(b, err)
		stay(func() error { _, err := decisions.Recv(); return err })
	}
	var agent *sayso.Client
	for n := range *crowd {
		if n%100 == 0 {
			testenv.Eventually(b, "the calls to wait", func() bool { return cards.Load() >= int64(n) })
			agent = g.Client(g.token)
		}
		own := agent
		stay(func() error {
			return fmt.Errorf("a call came back: %s", own.CheckCall(ctx, question(n), sayso.Options{}).Message)
		})
	}
	testenv.Eventually(b, "the calls to wait", func() bool { return cards.Load() >= int64(*crowd) })
	return func() { cancel(); all.Wait() }
}
