//go:build e2e && linux

package speed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sayso-gate/sayso/policy"
)

// BenchmarkServers compares throughput and latency.
func BenchmarkServers(b *testing.B) {
	calls := loadCorpus(b)
	floor, _ := startFloor(b)
	embedded := startGate(b, "SQLite")
	all := []contestant{floor, embedded.contestant(calls), startGate(b, "Redis").contestant(calls), prepareOPA(b, calls).serve(b)}

	type figures struct {
		rate                    []float64
		cpu, p50, p99, o50, o99 []time.Duration
	}
	got := make([]figures, len(all))
	var reloading []time.Duration
	for round := -1; round < *rounds; round++ {
		for i, c := range all {
			before := cpuTime(b, c.pid)
			rate, full := closedLoop(b, c, clients)
			if round < 0 {
				continue // a warm-up
			}
			f := &got[i]
			f.rate, f.cpu = append(f.rate, rate), append(f.cpu, (cpuTime(b, c.pid)-before)/time.Duration(len(full)))
			_, alone := closedLoop(b, c, 1)
			f.p50, f.p99 = append(f.p50, alone.quantile(.5)), append(f.p99, alone.quantile(.99))
			half := openLoop(b, c, rate/2)
			f.o50, f.o99 = append(f.o50, half.quantile(.5)), append(f.o99, half.quantile(.99))
		}
	}
	peak := make([]float64, len(all))
	for i, c := range all {
		peak[i] = residentMB(b, c.pid, "VmHWM")
	}
	for round := range *rounds {
		edit := fmt.Sprintf("package sayso.team\n\nallow contains {\"id\": \"r%d\"} if input.action.program == \"r\"\n", round)
		must(b, os.WriteFile(filepath.Join(embedded.PolicyDir, "team.rego"), []byte(edit), 0o600))
		reloading = append(reloading, openLoop(b, all[1], median(got[1].rate)/2).quantile(.99))
	}

	rates := []string{"\tcalls/s\tof empty\tof OPA\tserver CPU a call\tpeak MB"}
	waits := []string{"\t1 client p50\tof empty\tp99\thalf load p50\tp99\tp99/p50"}
	for i, f := range got {
		rate := median(f.rate)
		rates = append(rates, fmt.Sprintf("%s\t%.0f\t%.1f%%\t%.1fx\t%v\t%.0f",
			all[i].name, rate, 100*rate/median(got[0].rate), rate/median(got[3].rate), median(f.cpu).Round(time.Microsecond), peak[i]))
		waits = append(waits, fmt.Sprintf("%s\t%v\t%.1fx\t%v\t%v\t%v\t%.1f",
			all[i].name, median(f.p50), ratio(median(f.p50), median(got[0].p50)), median(f.p99), median(f.o50), median(f.o99), ratio(median(f.o99), median(f.o50))))
	}
	table(fmt.Sprintf("%d clients, %d distinct calls, medians of %d turns of %v", clients, len(calls), *rounds, *turn), rates...)
	table("Latency; half load is open-loop, at half of each one's own rate", append(waits,
		fmt.Sprintf("%s, %d reloads\t\t\t\t\t%v", all[1].name, strings.Count(embedded.Output(), "loaded the policy")-1, median(reloading)))...)
}

// BenchmarkJudging compares judging a call in process with one empty round trip.
func BenchmarkJudging(b *testing.B) {
	calls := loadCorpus(b)
	floor, _ := startFloor(b)
	var loads, judged, trips []time.Duration
	for range *rounds {
		start := time.Now()
		p, err := policy.Load(nil)
		must(b, err)
		loads = append(loads, time.Since(start))
		n := 0
		for start = time.Now(); time.Since(start) < *turn; n += len(calls) {
			for _, in := range calls {
				if j := p.Judge(b.Context(), in); j.Failed {
					b.Fatal(j.Message)
				}
			}
		}
		judged = append(judged, time.Since(start)/time.Duration(n))
		rate, _ := closedLoop(b, floor, 1)
		trips = append(trips, time.Duration(float64(time.Second)/rate))
	}
	table("In process",
		fmt.Sprintf("judging the mean call\t%v\t%.2f of an empty round trip (%v)", median(judged), ratio(median(judged), median(trips)), median(trips)),
		fmt.Sprintf("loading the shipped packs\t%v", median(loads).Round(time.Millisecond)))
}

// BenchmarkIdle measures a server that nobody asks.
func BenchmarkIdle(b *testing.B) {
	gates := []gate{startGate(b, "SQLite"), startGate(b, "Redis")}
	span := 2 * time.Duration(*rounds) * *turn
	time.Sleep(span / 2)
	before := []time.Duration{cpuTime(b, gates[0].PID()), cpuTime(b, gates[1].PID())}
	time.Sleep(span)
	rows := []string{"\tresident MB\tof it, the program file\tCPU"}
	for i, g := range gates {
		rows = append(rows, fmt.Sprintf("sayso, %s\t%.0f\t%.0f\t%v", g.store, residentMB(b, g.PID(), "VmRSS"), residentMB(b, g.PID(), "RssFile"), cpuTime(b, g.PID())-before[i]))
	}
	table(fmt.Sprintf("Idle for %v", span), rows...)
}
