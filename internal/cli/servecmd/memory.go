package servecmd

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// heapFloor is memory that is never touched, so it takes no RAM. The collector counts it, and so runs less often
// while the heap is small. A higher GOGC would do that too, but would multiply a large heap as well.
const heapFloor = 32 << 20

// tendMemory trades memory for speed while the server is busy, and hands it back when the server falls idle, until
// stop is called. It leaves the collector alone if the operator has set it.
//
// Until started is called it collects often, so that the policy is packed into few pages and not spread among the
// compiler's garbage.
func tendMemory(ctx context.Context) (started, stop func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}, func() {}
	}
	floor := make([]byte, heapFloor)
	debug.SetGCPercent(8)
	started = func() { debug.SetGCPercent(100) }
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer runtime.KeepAlive(floor)
		const quiet, worthIt = 256 << 10, 8 << 20 // bytes allocated in a tick, and since the last release
		allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		var last, released uint64
		for tick := time.Tick(2 * time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			metrics.Read(allocated)
			now := allocated[0].Value.Uint64()
			if now-last < quiet && now-released > worthIt {
				runtime.GC() // Pools keep their contents through one collection.
				debug.FreeOSMemory()
				released = now
			}
			last = now
		}
	}()
	return started, func() { started(); cancel() }
}
