// Package webhook posts approval events and chosen decisions to one address, signed as Standard Webhooks.
//
// Each of the two streams is sent in order and at least once, by one replica, from a cursor that is kept in the store.
package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/sayso-gate/sayso/server/internal/channel/lease"
	"github.com/sayso-gate/sayso/server/internal/ident"
	"github.com/sayso-gate/sayso/server/internal/store"
	"github.com/sayso-gate/sayso/server/internal/store/feed"
)

// Config holds what a [Hook] needs.
type Config struct {
	URL string
	// Key is what [ParseSecret] returned.
	Key []byte
	// Decisions are the verdicts whose decisions are sent, each one of [Verdicts].
	Decisions []string
	Store     store.Store
	Log       *slog.Logger
}

// Hook sends the events of one address.
type Hook struct {
	cfg     Config
	sources []source
}

// source is a stream, with what makes an event of an entry. An entry may give none.
type source struct {
	stream store.Stream
	event  func(store.Entry) (*event, error)
}

type event struct {
	id, kind string
	time     time.Time
	data     proto.Message
}

// New returns a hook. For an address that is new, events count from now.
func New(ctx context.Context, cfg Config) (*Hook, error) {
	h := &Hook{cfg: cfg, sources: []source{{store.Approvals, approvalEvent}}}
	if len(cfg.Decisions) > 0 {
		h.sources = append(h.sources, source{store.Decisions, h.decisionEvent})
	}
	for _, s := range h.sources {
		tail, err := cfg.Store.Tail(ctx, s.stream)
		if err == nil {
			err = h.save(ctx, s.stream, tail, 0)
		}
		if err != nil && !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
	}
	return h, nil
}

// Run sends events, whenever this replica is the one to do so, until ctx ends.
func (h *Hook) Run(ctx context.Context) {
	lease.Run(ctx, h.cfg.Store, "webhook/"+ident.Digest(h.cfg.URL), func(ctx context.Context) {
		var all sync.WaitGroup
		for _, s := range h.sources {
			all.Go(func() {
				for err := h.follow(ctx, s); store.Pause(ctx, time.Second) == nil; err = h.follow(ctx, s) {
					h.cfg.Log.Warn("webhooks stopped, and start again", "stream", s.stream, "error", err)
				}
			})
		}
		all.Wait()
	})
}

func (h *Hook) key(s store.Stream) string {
	return "webhook/" + ident.Digest(h.cfg.URL) + "/" + string(s)
}

func (h *Hook) save(ctx context.Context, s store.Stream, cursor store.Cursor, version int64) error {
	put := store.Put{Key: h.key(s), Version: version, Value: store.Encode(cursor, nil)}
	_, err := h.cfg.Store.Write(ctx, store.Write{Puts: []store.Put{put}})
	return err
}

func (h *Hook) follow(ctx context.Context, s source) error {
	var cursor store.Cursor
	if _, err := store.Load(ctx, h.cfg.Store, h.key(s.stream), &cursor, nil); err != nil {
		return err
	}
	sent, saved := map[string]bool{}, time.Now()
	err := feed.New(h.cfg.Store, s.stream).Follow(ctx, cursor, func(entries []store.Entry) error {
		for _, entry := range entries {
			e, err := s.event(entry)
			if err != nil {
				h.cfg.Log.Error("a record cannot be read, and gives no webhook", "cursor", entry.Cursor, "error", err)
			}
			news := e != nil && !sent[e.id]
			if news {
				if err := h.send(ctx, e); err != nil {
					return err
				}
				if len(sent) >= 10_000 {
					clear(sent)
				}
				sent[e.id] = true
			}
			if news || time.Since(saved) > 10*time.Second {
				if err := h.save(ctx, s.stream, entry.Cursor, store.Any); err != nil {
					return err
				}
				saved = time.Now()
			}
		}
		return nil
	})
	if errors.Is(err, store.ErrTrimmed) || errors.Is(err, store.ErrCursor) {
		h.cfg.Log.Error("retention removed events before they were sent; webhooks go on from the oldest that is kept", "stream", s.stream)
		return errors.Join(err, h.save(ctx, s.stream, "", store.Any))
	}
	return err
}

func (h *Hook) send(ctx context.Context, e *event) error {
	data, err := protojson.Marshal(e.data)
	if err != nil {
		return err
	}
	body, err := json.Marshal(map[string]any{"type": e.kind, "timestamp": e.time.UTC(), "data": json.RawMessage(data)})
	if err != nil {
		return err
	}
	return h.deliver(ctx, "msg_"+e.id, body)
}
