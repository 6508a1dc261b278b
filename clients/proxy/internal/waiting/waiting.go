// Package waiting keeps an MCP client from giving up while a person decides.
package waiting

import (
	"sync"
	"time"
)

// Message is the text of a progress notification.
const Message = "Waiting for a person to answer in sayso"

const (
	// Most clients give up on a request after 60 seconds.
	silentWait = 50 * time.Second

	firstBeat = time.Second
	nextBeat  = 10 * time.Second
)

// Limit returns how long a check may wait, as [sayso.Options] takes it. A client that cannot be sent progress is
// answered before it gives up, so that the approval stays open and the model is told to try again.
func Limit(progress bool) time.Duration {
	if progress {
		return 0
	}
	return silentWait
}

// Beat calls report now and then, but not at once, until stop is called. No call follows stop's return.
func Beat(report func()) (stop func()) {
	var running sync.WaitGroup
	done := make(chan struct{})
	running.Go(func() {
		for pause := firstBeat; ; pause = nextBeat {
			select {
			case <-time.After(pause):
				report()
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		running.Wait()
	}
}
