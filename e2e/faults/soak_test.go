//go:build e2e

package faults

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
)

func TestSoak(t *testing.T) {
	calls, retention := 3000, 256<<10
	if *long {
		calls, retention = 1_000_000, 32<<20
	}
	options := rig.Options{Policy: teamPolicy, Args: []string{"--retention-size", strconv.Itoa(retention)}}
	t.Run("embedded", func(t *testing.T) {
		server := rig.Start(t, options)
		soak(t, server, calls, func() float64 { return folderSize(t, server.DataDir) })
	})
	t.Run("redis", func(t *testing.T) {
		redis := redistest.Start(t, redisArgs(false)...)
		options.Redis = redis.URL
		soak(t, rig.Start(t, options), calls, func() float64 { return number(t, redis.Info("used_memory")) })
	})
}

// soak makes calls from 32 agents while one subscriber keeps up and another never reads. By a third of a long run every
// limit has been reached, so no figure may peak much higher in the last third than in the second.
func soak(t *testing.T, server *rig.Server, calls int, storeSize func() float64) {
	const samples = 60
	gate, log := server.Client(server.Token("agent", "agent-1")), saysov1.NewDecisionServiceClient(server.Conn(server.AdminToken))
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	_, err := saysov1.NewDecisionServiceClient(server.Conn(server.AdminToken)).Watch(ctx, &saysov1.DecisionServiceWatchRequest{})
	ok(t, err)
	stream, err := log.Watch(ctx, &saysov1.DecisionServiceWatchRequest{})
	ok(t, err)
	watching.Go(func() {
		for _, err := stream.Recv(); err == nil; {
			_, err = stream.Recv()
		}
	})

	figures := map[string][]float64{}
	for range samples {
		drive(t, gate, calls/samples)
		exposed := metrics(t, server)
		figures["goroutines"] = append(figures["goroutines"], exposed("go_goroutines"))
		figures["memory in MB"] = append(figures["memory in MB"], exposed("process_resident_memory_bytes")/1e6)
		figures["store in MB"] = append(figures["store in MB"], storeSize()/1e6)
	}
	for name, values := range figures {
		second, last := slices.Max(values[samples/3:2*samples/3]), slices.Max(values[2*samples/3:])
		t.Logf("%s: peaks of %.0f in the second third of %d calls, and %.0f in the last", name, second, calls, last)
		// A short run does not fill the caches or the receipts, and 32 calls may be winding down at any sample.
		if name == "goroutines" && last > second+32 || name != "goroutines" && *long && last > 1.15*second {
			t.Errorf("%s keep growing: %.0f", name, values)
		}
	}
	testenv.Eventually(t, "retention", func() bool {
		report, err := log.Verify(t.Context(), &saysov1.VerifyRequest{})
		if err != nil || len(report.GetProblems()) > 0 {
			t.Fatalf("the record does not verify: %v, %v", report, err)
		}
		return report.GetSealed() > 0 && report.GetSealed()+report.GetUnsealed() < int64(calls)/3
	})
}

// drive makes calls, of which a tenth are denied.
func drive(t *testing.T, gate *sayso.Client, calls int) {
	var made atomic.Int64
	var agents errgroup.Group
	for agent := range 32 {
		agents.Go(func() error {
			for n := made.Add(1); n <= int64(calls); n = made.Add(1) {
				c := sayso.Call{Tool: safe, SessionID: fmt.Sprint("session-", agent), Arguments: fmt.Appendf(nil, `{"text":"%s %d"}`, strings.Repeat("word ", 120), n)}
				if n%10 == 0 {
					c.Tool = harmful
				}
				if d := gate.CheckCall(t.Context(), c, sayso.Options{}); d.Detail.GetDecidedBy() != byRule || d.Allowed() != (c.Tool == safe) {
					return fmt.Errorf("%s got %s: %s", c.Tool, d.Verdict, d.Message)
				}
			}
			return nil
		})
	}
	ok(t, agents.Wait())
}

// metrics reads the server's metrics, and returns a way to look one up.
func metrics(t *testing.T, server *rig.Server) func(name string) float64 {
	response, err := http.Get(server.URL + "/metrics")
	ok(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	ok(t, err)
	return func(name string) float64 {
		found := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(text)
		if found == nil {
			t.Fatalf("there is no metric %s", name)
		}
		return number(t, string(found[1]))
	}
}

func number(t *testing.T, text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	ok(t, err)
	return value
}

func folderSize(t *testing.T, dir string) (bytes float64) {
	files, err := os.ReadDir(dir)
	ok(t, err)
	for _, file := range files {
		info, err := file.Info()
		ok(t, err)
		bytes += float64(info.Size())
	}
	return bytes
}
