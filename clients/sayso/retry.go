package sayso

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
)

const (
	// absentPatience is how long a request looks for a server that it has never reached.
	absentPatience = 300 * time.Millisecond
	// refusedPatience is how long a request keeps asking a server that is there but turns it away at once.
	refusedPatience = 5 * time.Second
	// heldAfter is how long an attempt must last to count as a call that was waiting.
	heldAfter = 2 * time.Second

	firstPause = 20 * time.Millisecond
	lastPause  = time.Second
)

// retry repeats a request that ends in Unavailable. Its errors are explained.
func retry[T any](ctx context.Context, c *Client, attempt func(grpc.CallOption) (*T, error)) (*T, error) {
	var (
		reached, held bool
		lost          time.Time
		pause         = firstPause
	)
	for {
		var server peer.Peer
		start := time.Now()
		response, err := attempt(grpc.Peer(&server))
		if status.Code(err) != codes.Unavailable {
			return response, c.Explain(err)
		}
		there := server.Addr != nil
		switch {
		case there && time.Since(start) >= heldAfter:
			held, lost, pause = true, time.Now(), firstPause
		case lost.IsZero():
			lost = start
		}
		reached = reached || there

		patience := c.restartPatience
		switch {
		case !reached:
			patience = absentPatience
			// A client that has lived through an outage must not deny for the rest of its back-off.
			c.conn.ResetConnectBackoff()
		case there && !held:
			patience = min(patience, refusedPatience)
		}
		if time.Since(lost) >= patience || !sleep(ctx, pause) {
			return nil, c.Explain(err)
		}
		pause = min(2*pause, lastPause)
	}
}

// sleep waits for about d, so that clients which lost one server do not all return together.
// It reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d/2 + rand.N(d))
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
