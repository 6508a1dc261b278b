//go:build e2e && linux

package speed

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const clients = 32

// next numbers the calls of the whole run, so that no turn repeats another's sessions.
var next atomic.Int64

// sample is the latencies of one turn.
type sample []time.Duration

func (s sample) quantile(q float64) time.Duration {
	slices.Sort(s)
	return s[int(q*float64(len(s)-1))].Round(time.Microsecond)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// closedLoop has each of n clients send a call as soon as its last one is back, for one turn.
func closedLoop(b *testing.B, c contestant, n int) (perSecond float64, all sample) {
	var wg sync.WaitGroup
	each, start := make([]sample, n), time.Now()
	for i := range n {
		wg.Go(func() {
			for sent := time.Now(); sent.Sub(start) < *turn; sent = time.Now() {
				if err := c.call(b.Context(), i, int(next.Add(1))); err != nil {
					b.Errorf("%s: %v", c.name, err)
					return
				}
				each[i] = append(each[i], time.Since(sent))
			}
		})
	}
	if wg.Wait(); b.Failed() {
		b.FailNow()
	}
	all = slices.Concat(each...)
	return float64(len(all)) / time.Since(start).Seconds(), all
}

// openLoop sends calls on a schedule whatever becomes of them. Latency counts from the scheduled time, so a stall
// shows in every call that it delays.
func openLoop(b *testing.B, c contestant, perSecond float64) sample {
	all := make(sample, max(1, int(perSecond*turn.Seconds())))
	start := time.Now()
	due := func(i int) time.Time { return start.Add(time.Duration(float64(i) / perSecond * float64(time.Second))) }
	queue := make(chan int, len(all))
	var wg sync.WaitGroup
	for client := range 8 * clients {
		wg.Go(func() {
			for i := range queue {
				if err := c.call(b.Context(), client, int(next.Add(1))); err != nil {
					b.Errorf("%s: %v", c.name, err)
					return
				}
				all[i] = time.Since(due(i))
			}
		})
	}
	for i := range all {
		// Go's timers can be a millisecond late on an idle process, which would pass for latency.
		for early := time.Until(due(i)); early > 0; early = time.Until(due(i)) {
			_, _ = syscall.Select(0, nil, nil, nil, new(syscall.NsecToTimeval(int64(early))))
		}
		queue <- i
	}
	close(queue)
	if wg.Wait(); b.Failed() {
		b.FailNow()
	}
	return all
}
