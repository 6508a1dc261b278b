package batch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/sayso-gate/sayso/server/internal/store"
)

func TestWritesThatWaitShareTheNextCommit(t *testing.T) {
	for _, inline := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			var sizes []int
			release, full := make(chan struct{}), errors.New("full")
			q := New(func(jobs []*Job) error {
				<-release
				if sizes = append(sizes, len(jobs)); len(sizes) == 3 {
					return full
				}
				return nil
			}, inline)
			results := make(chan error, 1000)
			write := func(ctx context.Context) {
				_, err := q.Write(ctx, store.Write{})
				results <- err
			}
			go write(t.Context())
			synctest.Wait()
			leaving, leave := context.WithCancel(t.Context())
			go write(leaving)
			for range maxJobs + 5 {
				go write(t.Context())
			}
			synctest.Wait()
			leave()
			synctest.Wait()
			close(release)
			q.Close()
			write(t.Context())

			if want := []int{1, maxJobs, 5}; !slices.Equal(sizes, want) {
				t.Errorf("batches of %v, want %v", sizes, want)
			}
			got := map[error]int{}
			for range maxJobs + 8 {
				got[<-results]++
			}
			if want := (map[error]int{nil: 1 + maxJobs, full: 5, context.Canceled: 1, store.ErrClosed: 1}); !maps.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
