package backup

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"

	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Export writes a backup of a store, which servers may be using meanwhile.
func Export(ctx context.Context, s store.Store, to io.Writer) (Counts, error) {
	if err := CheckWhole(ctx, s); err != nil {
		return Counts{}, err
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // It fails only on an unknown level.
	e := &exporter{store: s, out: json.NewEncoder(zipped), copied: map[store.Stream]store.Cursor{}}
	if err := e.export(ctx); err != nil {
		return e.counts, err
	}
	return e.counts, zipped.Close()
}

type exporter struct {
	store  store.Store
	out    *json.Encoder
	counts Counts
	copied map[store.Stream]store.Cursor
}

// export copies the streams, then the items, and then what the streams have gained. So the items are as fresh as they
// can be, and every record and seal that the open seal builds on is there, but no later seal.
func (e *exporter) export(ctx context.Context) error {
	if err := e.out.Encode(header{Version: version, Format: store.Format, ID: rand.Text(), Made: e.store.Now().UTC()}); err != nil {
		return err
	}
	for _, stream := range streams {
		if err := e.copyToTail(ctx, stream); err != nil {
			return err
		}
	}
	err := e.store.Dump(ctx, func(put store.Put) error {
		if put.Key == decision.StateKey {
			return nil
		}
		return e.writeItem(put)
	})
	if err != nil {
		return err
	}
	found, err := e.store.Get(ctx, decision.StateKey)
	if err != nil {
		return err
	}
	if state := found[0]; state.Version != 0 {
		if err := e.writeItem(store.Put{Key: state.Key, Value: state.Value}); err != nil {
			return err
		}
		if err := e.copy(ctx, store.Seals, store.CursorOf(state.Version)); err != nil {
			return err
		}
	}
	if err := e.copyToTail(ctx, store.Decisions); err != nil {
		return err
	}
	if e.counts == (Counts{}) {
		return errors.New("the store is empty: check that it is the one that your server uses")
	}
	return e.write(line{End: &e.counts})
}

func (e *exporter) write(l line) error {
	e.counts.add(l)
	return e.out.Encode(l)
}

func (e *exporter) writeItem(put store.Put) error {
	i := &item{Key: []byte(put.Key), Value: put.Value, Due: put.Due.UTC(), Expires: put.Expires.UTC()}
	for _, index := range put.Indexes {
		i.Indexes = append(i.Indexes, []byte(index))
	}
	return e.write(line{Item: i})
}

func (e *exporter) copyToTail(ctx context.Context, stream store.Stream) error {
	tail, err := e.store.Tail(ctx, stream)
	if err != nil {
		return err
	}
	return e.copy(ctx, stream, tail)
}

// copy writes the entries up to end that have not been written yet.
func (e *exporter) copy(ctx context.Context, stream store.Stream, end store.Cursor) error {
	for e.copied[stream] < end {
		entries, err := e.next(ctx, stream)
		if err != nil || len(entries) == 0 {
			return err
		}
		for _, found := range entries {
			if found.Cursor > end {
				return nil
			}
			if err := e.write(line{Entry: &entry{Stream: stream, Cursor: found.Cursor, Data: found.Data}}); err != nil {
				return err
			}
			e.copied[stream] = found.Cursor
		}
	}
	return nil
}

// next reads on. At the start of a stream, and wherever retention has overtaken the export, it writes the stream's head.
func (e *exporter) next(ctx context.Context, stream store.Stream) ([]store.Entry, error) {
	for {
		if from := e.copied[stream]; from != "" {
			entries, err := e.store.Read(ctx, store.Range{Stream: stream, From: from, Limit: 1000})
			if !errors.Is(err, store.ErrTrimmed) {
				return entries, err
			}
		}
		head, err := e.store.Head(ctx, stream)
		if err == nil && head > store.CursorOf(0) {
			err = e.write(line{Head: &entry{Stream: stream, Cursor: head}})
		}
		if err != nil {
			return nil, err
		}
		e.copied[stream] = head
	}
}
