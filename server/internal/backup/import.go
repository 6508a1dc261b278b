package backup

import (
	"context"
	"errors"
	"io"

	"github.com/sayso-gate/sayso/server/internal/store"
)

// markerKey names the item that holds the id of the backup being imported, until the import is complete.
const markerKey = "import/unfinished"

// CheckWhole refuses a store into which an import has begun but not ended.
func CheckWhole(ctx context.Context, s store.Store) error {
	marker, err := s.Get(ctx, markerKey)
	if err == nil && marker[0].Version != 0 {
		return errUnfinished
	}
	return err
}

var errUnfinished = errors.New("an import into this store has not finished: run `sayso store import` again with the same file")

// Import restores a backup into a store that has recorded nothing and that no server is using. It checks the whole file
// before it writes. If it is interrupted, running it again goes on where it stopped.
func Import(ctx context.Context, s store.Store, file io.ReadSeeker) (Counts, error) {
	h, counts, err := read(file, func(line) error { return ctx.Err() })
	if err != nil {
		return Counts{}, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return Counts{}, err
	}
	im := &importer{store: s, tails: map[store.Stream]store.Cursor{}}
	if err := im.begin(ctx, h.ID); err != nil {
		return Counts{}, err
	}
	if _, _, err := read(file, func(l line) error { return im.restore(ctx, l) }); err != nil {
		return Counts{}, errors.Join(err, errUnfinished)
	}
	im.write.Puts = append(im.write.Puts, store.Put{Key: markerKey, Version: store.Any})
	if err := im.flush(ctx); err != nil {
		return Counts{}, errors.Join(err, errUnfinished)
	}
	return counts, nil
}

type importer struct {
	store store.Store
	tails map[store.Stream]store.Cursor // when this run began
	write store.Write
	bytes int
}

func (im *importer) begin(ctx context.Context, id string) error {
	marker, err := im.store.Get(ctx, markerKey)
	if err != nil {
		return err
	}
	resumes := marker[0].Version != 0
	if resumes && string(marker[0].Value) != id {
		return errUnfinished
	}
	for _, stream := range store.Streams() {
		if im.tails[stream], err = im.store.Tail(ctx, stream); err != nil {
			return err
		}
		if !resumes && im.tails[stream] != store.CursorOf(0) {
			return errors.New("this store has a record of its own, and two cannot be merged: import into a new data folder, or under a new prefix in Redis")
		}
	}
	_, err = im.store.Write(ctx, store.Write{Puts: []store.Put{{Key: markerKey, Version: marker[0].Version, Value: []byte(id)}}})
	return err
}

func (im *importer) restore(ctx context.Context, l line) error {
	switch {
	case l.Item != nil:
		put := store.Put{Key: string(l.Item.Key), Version: store.Any, Value: l.Item.Value, Due: l.Item.Due, Expires: l.Item.Expires}
		for _, index := range l.Item.Indexes {
			put.Indexes = append(put.Indexes, string(index))
		}
		im.write.Puts, im.bytes = append(im.write.Puts, put), im.bytes+len(put.Value)
	case l.Entry != nil:
		im.append(l.Entry)
	default:
		// A stream's head is the last entry that was trimmed, so one is written there and trimmed.
		im.append(&entry{Stream: l.Head.Stream, Cursor: l.Head.Cursor, Data: []byte{}})
		if err := im.flush(ctx); err != nil {
			return err
		}
		return im.store.Trim(ctx, l.Head.Stream, l.Head.Cursor)
	}
	if len(im.write.Puts)+len(im.write.Appends) >= 500 || im.bytes >= store.ReadBytes {
		return im.flush(ctx)
	}
	return nil
}

func (im *importer) append(e *entry) {
	if e.Cursor > im.tails[e.Stream] {
		im.write.Appends = append(im.write.Appends, store.Append{Stream: e.Stream, Data: e.Data, At: e.Cursor})
		im.bytes += len(e.Data)
	}
}

func (im *importer) flush(ctx context.Context) error {
	_, err := im.store.Write(ctx, im.write)
	im.write, im.bytes = store.Write{}, 0
	return err
}
