package api

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// rates limits the requests of each token. A limit of zero is no limit.
type rates struct {
	limit rate.Limit
	burst int

	mu      sync.Mutex
	buckets map[string]*rate.Limiter
	swept   time.Time
}

func (r *rates) take(token *saysov1.Token) error {
	if r.limit == 0 {
		return nil
	}
	id := token.GetId()
	if token.GetSessionId() != "" {
		id = token.GetIssuer() // or opening sessions would buy an agent more
	}
	now := time.Now()
	if r.bucket(id, now).AllowN(now, 1) {
		return nil
	}
	return status.Errorf(codes.ResourceExhausted, "this token is over its limit of %g requests a second: slow down, or raise --rate-limit", r.limit)
}

func (r *rates) bucket(id string, now time.Time) *rate.Limiter {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.swept) > time.Minute {
		r.swept = now
		// A full bucket is as good as a new one.
		maps.DeleteFunc(r.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(r.burst) })
	}
	b := r.buckets[id]
	if b == nil {
		b = rate.NewLimiter(r.limit, r.burst)
		r.buckets[id] = b
	}
	return b
}
