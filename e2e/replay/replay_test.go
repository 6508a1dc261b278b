//go:build e2e && linux

package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/policy"
)

var (
	decisions = flag.Int("decisions", 1_000_000, "how many decisions to replay")
	corpus    = flag.String("corpus", "../speed/testdata/commands.jsonl", "the calls, as lines for `sayso eval --jsonl`")
)

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkReplay compares processor time, so that both rates are for one core however many there are, and however busy.
func BenchmarkReplay(b *testing.B) {
	calls := rig.ReadCalls(b, *corpus)
	path := record(b, calls)

	replay := exec.Command(rig.Bin(b, "sayso"), "policy", "replay", "--from", path, "--json")
	replay.Stderr = os.Stderr
	start := time.Now()
	out, err := replay.Output()
	must(b, err)
	wall, used := time.Since(start), replay.ProcessState.UserTime()+replay.ProcessState.SystemTime()
	var counts struct {
		Unchanged int `json:",string"`
		Inexact   int `json:",string"`
	}
	must(b, json.Unmarshal(out, &counts))
	if counts.Unchanged+counts.Inexact != *decisions {
		b.Fatalf("replaying the running policy on %d decisions gave %s", *decisions, out)
	}

	replayed, judged := float64(*decisions)/used.Seconds(), judgingRate(b, calls)
	peak := float64(replay.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(replayed, "replayed/core-s")
	b.ReportMetric(judged, "judged/core-s")
	b.ReportMetric(replayed/judged, "ratio")
	b.ReportMetric(used.Seconds()/wall.Seconds()/float64(runtime.GOMAXPROCS(0)), "share-of-cores")
	b.ReportMetric(peak, "peak-MB")
}

// record has a real server decide the calls, and repeats its export until the file is long enough.
func record(b *testing.B, calls []policy.Input) string {
	server := rig.Start(b, rig.Options{})
	gate := saysov1.NewGateServiceClient(server.Conn(server.Token("agent", "agent-1")))
	for _, in := range calls {
		_, err := gate.CheckCall(b.Context(), &saysov1.CheckCallRequest{
			Call: &saysov1.ToolCall{
				Harness: "claude-code", SessionId: "bench", Tool: in.Call.Tool, Server: in.Call.Server,
				Arguments: string(in.Call.Arguments), Cwd: in.Call.Cwd, Home: in.Call.Home,
			},
			Seam: &saysov1.Seam{RewriteCall: true, ShowReason: true, Prompt: true}, Wait: durationpb.New(0),
		})
		must(b, err)
	}
	lines := bytes.Split(bytes.TrimSpace([]byte(server.As(server.AdminToken).Sayso("decisions", "export"))), []byte("\n"))
	server.Stop()

	file, err := os.Create(filepath.Join(b.TempDir(), "decisions.jsonl"))
	must(b, err)
	out := bufio.NewWriter(file)
	for i := range *decisions {
		_, _ = out.Write(lines[i%len(lines)]) // Flush reports a failure.
		_ = out.WriteByte('\n')
	}
	must(b, out.Flush())
	must(b, file.Close())
	return file.Name()
}

func judgingRate(b *testing.B, calls []policy.Input) float64 {
	p, err := policy.Load(nil)
	must(b, err)
	used := func() time.Duration {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	n, start := min(*decisions, 200_000), used()
	for i := range n {
		p.Judge(b.Context(), calls[i%len(calls)])
	}
	return float64(n) / (used() - start).Seconds()
}
