package auth

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	pollInterval = 500 * time.Millisecond
	storeTimeout = 5 * time.Second
	maxCached    = 50_000
	maxIDLength  = 64
	pageSize     = 500
)

// cache is what a replica has read since the epoch last changed. It is replaced, never emptied, so that a read
// which began before a revocation lands in a cache that nobody looks at any more.
type cache struct {
	records sync.Map // id to *record
	size    atomic.Int64
	people  atomic.Pointer[[]*record]
}

func (t *Tokens) forget() { t.cache.Store(new(cache)) }

// Run follows the other replicas' revocations until ctx ends. While the store is away, known tokens stay good,
// so that callers hear about the store and not about their token.
func (t *Tokens) Run(ctx context.Context) {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for epoch := int64(-1); ; {
		poll, cancel := context.WithTimeout(ctx, storeTimeout)
		items, err := t.store.Get(poll, keyEpoch)
		cancel()
		if err == nil && items[0].Version != epoch {
			epoch = items[0].Version
			t.forget()
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// announce applies the puts, and makes every replica read its tokens again.
func (t *Tokens) announce(ctx context.Context, puts ...store.Put) error {
	defer t.forget() // a write that failed may still have happened
	epoch := store.Put{Key: keyEpoch, Version: store.Any, Value: []byte{recordFormat}}
	_, err := t.store.Write(ctx, store.Write{Puts: append(puts, epoch)})
	return err
}

// lookup returns the record with an id, expired or not, or errUnknown.
func (t *Tokens) lookup(ctx context.Context, id string) (*record, error) {
	if t.admin != nil && id == t.admin.token.GetId() {
		return t.admin, nil
	}
	c := t.cache.Load()
	if r, ok := c.records.Load(id); ok {
		return r.(*record), nil
	}
	r, err := t.read(ctx, id)
	if err != nil {
		return nil, err
	}
	c.records.Store(strings.Clone(id), r) // id is a part of the secret, which must not be kept alive
	if c.size.Add(1) > maxCached {
		t.forget()
	}
	return r, nil
}

// read is lookup without the cache.
func (t *Tokens) read(ctx context.Context, id string) (*record, error) {
	if id == "" || len(id) > maxIDLength {
		return nil, errUnknown
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	items, err := t.store.Get(ctx, keyPrefix+id)
	if err != nil {
		return nil, storeAway(err)
	}
	if items[0].Version == 0 {
		return nil, errUnknown
	}
	return decode(items[0])
}

// scan returns a page of an index, and where the next one starts, or "" after the last.
func (t *Tokens) scan(ctx context.Context, index, after string) (records []*record, next string, err error) {
	items, err := t.store.Scan(ctx, index, after, pageSize)
	if err != nil {
		return nil, "", storeAway(err)
	}
	for _, item := range items {
		r, err := decode(item)
		if err != nil {
			return nil, "", err
		}
		records = append(records, r)
	}
	if len(items) == pageSize {
		next = items[pageSize-1].Key
	}
	return records, next, nil
}

func (t *Tokens) scanAll(ctx context.Context, index string) ([]*record, error) {
	var all []*record
	for after := ""; ; {
		records, next, err := t.scan(ctx, index, after)
		all = append(all, records...)
		if err != nil || next == "" {
			return all, err
		}
		after = next
	}
}

// People returns the live approver and admin tokens. Open says that others may be able to answer too:
// through OIDC, a chat channel or a trusted token.
func (t *Tokens) People(ctx context.Context) (tokens []*saysov1.Token, open bool, err error) {
	c := t.cache.Load()
	people := c.people.Load()
	if people == nil {
		records, err := t.scanAll(ctx, indexPeople)
		if err != nil {
			return nil, false, err
		}
		if t.admin != nil {
			records = append(records, t.admin)
		}
		people = &records
		c.people.Store(people)
	}
	now, open := t.store.Now(), t.open
	tokens = make([]*saysov1.Token, 0, len(*people))
	for _, r := range *people {
		if !r.expired(now) {
			tokens = append(tokens, r.token)
			open = open || r.token.GetTrusted()
		}
	}
	return tokens, open, nil
}
