//go:build e2e && linux

package speed

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/sayso-gate/sayso/clients/sayso"
	"github.com/sayso-gate/sayso/e2e/internal/rig"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/redistest"
	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/policy"
)

var (
	corpus = flag.String("corpus", "testdata/commands.jsonl", "the calls to judge, as lines for `sayso eval --jsonl`")
	rounds = flag.Int("rounds", 5, "how many turns each contestant takes")
	turn   = flag.Duration("turn", time.Second, "how long a turn lasts")
)

func TestMain(m *testing.M) {
	// This process holds the corpus and a policy. Collecting them often would show as every contestant's latency.
	debug.SetGCPercent(400)
	m.Run()
}

// contestant is a server under load. call sends the nth call of the corpus, and fails unless it was judged.
type contestant struct {
	name string
	pid  int
	call func(ctx context.Context, client, n int) error
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func loadCorpus(b *testing.B) []policy.Input { return rig.ReadCalls(b, *corpus) }

// spawn starts a program that is killed when the benchmark ends.
func spawn(b *testing.B, cmd *exec.Cmd) {
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
}

// buildFloor builds one of the floor's two programs.
func buildFloor(b *testing.B, name string) string {
	program := filepath.Join(b.TempDir(), name)
	if out, err := exec.Command("go", "build", "-o", program, filepath.Join(testenv.Root(b), "bench", "floor", name)).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

func startFloor(b *testing.B) (c contestant, addr string) {
	cmd := exec.Command(buildFloor(b, "server"))
	out, err := cmd.StdoutPipe()
	must(b, err)
	spawn(b, cmd)
	addr, err = bufio.NewReader(out).ReadString('\n')
	must(b, err)
	addr = strings.TrimSpace(addr)
	conn, err := grpc.NewClient(addr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	return contestant{"empty gRPC call", cmd.Process.Pid, func(ctx context.Context, _, _ int) error {
		return conn.Invoke(ctx, "/floor.Floor/Empty", &emptypb.Empty{}, &emptypb.Empty{})
	}}, addr
}

// gate is a sayso server with authentication and recording on, and an agent's token for it.
type gate struct {
	*rig.Server
	store, token string
}

func startGate(b *testing.B, store string) gate {
	opts := rig.Options{Policy: map[string]string{"team.rego": "package sayso.team\n"}, Args: []string{"--max-pending", strconv.Itoa(*crowd)}}
	if store == "Redis" {
		opts.Redis = redistest.Start(b).URL
	}
	srv := rig.Start(b, opts)
	return gate{srv, store, srv.Token("agent", "bench", "--user", "dev")}
}

// contestant asks through the SDK as a harness with a prompt of its own does, so that a question is recorded and
// returned like any decision. Each client has a session of its own, which lasts about 50 calls at full load.
func (g gate) contestant(calls []policy.Input) contestant {
	client, run := g.Client(g.token), sayso.NewRequestID()
	opts := sayso.Options{Seam: sayso.Seam{RewriteCall: true, ShowReason: true, AddContext: true, Prompt: true}}
	return contestant{"sayso, " + g.store, g.PID(), func(ctx context.Context, agent, n int) error {
		c := calls[n%len(calls)].Call
		d := client.CheckCall(ctx, sayso.Call{
			Harness: "bench", SessionID: run + strconv.Itoa(n/(50*clients)*1000+agent), Tool: c.Tool, Arguments: c.Arguments, Cwd: c.Cwd, Home: c.Home,
		}, opts)
		if d.Detail.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_ERROR {
			return errors.New(d.Message)
		}
		return d.Err
	}}
}

// residentMB returns a field of a process's status, such as VmRSS or its peak VmHWM.
func residentMB(b *testing.B, pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	must(b, err)
	_, rest, _ := strings.Cut(string(status), field+":")
	kb, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	must(b, err)
	return kb / 1024
}

// cpuTime returns the processor time that a process has used, in steps of 10 ms.
func cpuTime(b *testing.B, pid int) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	must(b, err)
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

// table prints rows whose cells are separated by tabs.
func table(title string, rows ...string) {
	fmt.Printf("\n%s\n", title)
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(w, strings.Join(rows, "\n"))
	_ = w.Flush()
}

func ratio[T ~int64 | ~float64](a, b T) float64 { return float64(a) / float64(b) }
