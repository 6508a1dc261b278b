package approval

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

const (
	maxPageBytes = 2 << 20
	// heartbeat is shorter than the time after which common proxies cut a silent stream.
	heartbeat = 10 * time.Second
)

// Get returns one approval.
func (d *Desk) Get(ctx context.Context, token *saysov1.Token, req *saysov1.ApprovalServiceGetRequest) (*saysov1.ApprovalServiceGetResponse, error) {
	p, _ := personOf(token, nil)
	r, err := d.Load(ctx, req.GetId())
	if err != nil {
		return nil, err
	}
	if r == nil || !p.sees(r.Approval) {
		return nil, errUnknown(req.GetId())
	}
	return &saysov1.ApprovalServiceGetResponse{Approval: p.show(r.Approval)}, nil
}

// List returns a page of the open approvals, oldest first.
func (d *Desk) List(ctx context.Context, token *saysov1.Token, req *saysov1.ApprovalServiceListRequest) (*saysov1.ApprovalServiceListResponse, error) {
	if req.GetLimit() < 0 {
		return nil, fault.Invalid.Errorf("the limit is negative")
	}
	p, _ := personOf(token, nil)
	limit := min(int(cmp.Or(req.GetLimit(), 100)), 1000)
	res := &saysov1.ApprovalServiceListResponse{}
	for after, size := req.GetPage(), 0; ; {
		const batch = 100
		items, err := d.cfg.Store.Scan(ctx, openIndex, after, batch)
		if err != nil {
			return nil, err
		}
		for _, item := range items {
			if len(res.GetApprovals()) == limit || size > maxPageBytes {
				res.NextPage = after
				return res, nil
			}
			r, err := decode(item)
			if err != nil {
				return nil, err
			}
			if r.advance(d.cfg.Store.Now()); r.Open() && p.sees(r.Approval) {
				res.Approvals, size = append(res.Approvals, p.show(r.Approval)), size+len(item.Value)
			}
			after = item.Key
		}
		if len(items) < batch {
			return res, nil
		}
	}
}

// Watch sends the open approvals, then every change, until ctx ends or send fails.
func (d *Desk) Watch(ctx context.Context, token *saysov1.Token, _ *saysov1.ApprovalServiceWatchRequest, send func(*saysov1.ApprovalServiceWatchResponse) error) error {
	p, _ := personOf(token, nil)
	var mu sync.Mutex
	emit := func(a *saysov1.Approval, synced bool) error {
		mu.Lock()
		defer mu.Unlock()
		return send(&saysov1.ApprovalServiceWatchResponse{Approval: a, Synced: synced, Now: timestamppb.New(d.cfg.Store.Now())})
	}
	// An edit can send an approval to other people. Those who were shown it still learn how it ends.
	shown := map[string]bool{}
	changed := func(a *saysov1.Approval) error {
		if !shown[a.GetId()] && !p.sees(a) {
			return nil
		}
		if shown[a.GetId()] = true; !isOpen(a) {
			delete(shown, a.GetId())
		}
		return emit(p.show(a), false)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.follow(ctx, changed, func() error { return emit(nil, true) }) })
	group.Go(func() error {
		for store.Pause(ctx, heartbeat) == nil {
			if err := emit(nil, false); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// follow reports every open approval, then that it has done so, then every later change, with none missed.
func (d *Desk) follow(ctx context.Context, changed func(*saysov1.Approval) error, synced func() error) error {
	cursor, err := d.cfg.Store.Tail(ctx, store.Approvals)
	if err != nil {
		return err
	}
	// The snapshot is newer than the cursor, so the stream may begin with changes that it already holds.
	revisions := map[string]int64{}
	err = store.Each(ctx, d.cfg.Store, openIndex, func(item store.Item) error {
		r, err := decode(item)
		if err != nil {
			return err
		}
		revisions[r.GetId()] = r.GetRevision()
		return changed(r.Approval)
	})
	if err != nil {
		return err
	}
	if err := synced(); err != nil {
		return err
	}
	return d.cfg.Feed.Follow(ctx, cursor, func(entries []store.Entry) error {
		for _, entry := range entries {
			a, err := DecodeChange(entry)
			if err != nil {
				return err
			}
			if a.GetRevision() <= revisions[a.GetId()] {
				continue
			}
			delete(revisions, a.GetId())
			if err := changed(a); err != nil {
				return err
			}
		}
		return nil
	})
}

// DecodeChange reads an entry of the approval stream.
func DecodeChange(entry store.Entry) (*saysov1.Approval, error) {
	a := &saysov1.Approval{}
	return a, store.Decode(store.Item{Key: string(entry.Cursor), Value: entry.Data}, &struct{}{}, a)
}
