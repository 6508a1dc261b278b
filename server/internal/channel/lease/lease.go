// Package lease picks the one replica that runs a channel, so that each card or webhook is sent once.
package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	// term is how long a channel stays silent after its replica dies.
	term  = 15 * time.Second
	renew = 2 * time.Second
)

type lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Run calls work whenever this replica holds the named lease, with a context that ends before another can hold it.
// It returns when ctx has ended and the lease is given back.
func Run(ctx context.Context, s store.Store, name string, work func(context.Context)) {
	key, me := "lease/"+name, rand.Text()
	for {
		if start := time.Now(); claim(ctx, s, key, me, term) == nil {
			hold(ctx, s, key, me, start, work)
		}
		if store.Pause(ctx, renew/2) != nil {
			return
		}
	}
}

func hold(ctx context.Context, s store.Store, key, me string, claimed time.Time, work func(context.Context)) {
	held, stop := context.WithCancel(ctx)
	defer stop()
	lapse := time.AfterFunc(time.Until(claimed.Add(term-renew)), stop)
	defer lapse.Stop()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer stop()
		work(held)
	}()
	for store.Pause(held, renew) == nil {
		start := time.Now()
		switch err := claim(held, s, key, me, term); {
		case err == nil:
			lapse.Reset(time.Until(start.Add(term - renew)))
		case errors.Is(err, store.ErrConflict):
			stop()
		}
	}
	<-done
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = claim(leaving, s, key, me, 0) // Otherwise it lapses.
}

func claim(ctx context.Context, s store.Store, key, me string, length time.Duration) error {
	var current lease
	version, err := store.Load(ctx, s, key, &current, nil)
	if err != nil {
		return err
	}
	now := s.Now()
	if current.Holder != me && now.Before(current.Until) {
		return store.ErrConflict
	}
	put := store.Put{Key: key, Version: version, Value: store.Encode(lease{me, now.Add(length)}, nil), Expires: now.Add(time.Hour)}
	_, err = s.Write(ctx, store.Write{Puts: []store.Put{put}})
	return err
}
