package storetest

import (
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// Bench measures the write that records a decision: an id, three checks and 1 KB. Serving, if not nil, returns the
// processor time that the back end's own server has used.
func Bench(b *testing.B, open func(*testing.B) store.Store, serving func() time.Duration) {
	for _, writers := range []int{1, 32} {
		b.Run(fmt.Sprint("writers=", writers), func(b *testing.B) {
			s := open(b)
			defer s.Close()
			if serving != nil {
				defer func(before time.Duration) {
					b.ReportMetric(float64(serving()-before)/float64(b.N), "server-cpu-ns/op")
				}(serving())
			}
			appends := []store.Append{{Stream: store.Decisions, Data: make([]byte, 1024)}}
			var next atomic.Int64
			var group errgroup.Group
			b.ReportAllocs()
			b.ResetTimer()
			for writer := range writers {
				checks := []store.Check{{Key: fmt.Sprint("session/", writer)}, {Key: fmt.Sprint("reasons/", writer)}, {Key: "pause"}}
				group.Go(func() (err error) {
					for n := next.Add(1); n <= int64(b.N) && err == nil; n = next.Add(1) {
						_, err = s.Write(b.Context(), store.Write{ID: strconv.FormatInt(n, 16), Checks: checks, Appends: appends})
					}
					return err
				})
			}
			if err := group.Wait(); err != nil {
				b.Fatal(err)
			}
			b.StopTimer()
		})
	}
}
