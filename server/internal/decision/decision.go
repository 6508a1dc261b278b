// Package decision is the record: the log of decisions and later facts, above the store.
//
// The gate appends records in its own writes, and writes no index. A loop in the background seals runs of them: a seal
// holds the hash chain that shows tampering, and a summary that lets pages and counts skip the whole run.
package decision

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// Version is the version of the records that this program writes, and the newest that it reads.
const Version = 1

// Append encodes a record for a [store.Write], and sets its version. It fails only on text that is not valid UTF-8.
func Append(record *saysov1.Record) (store.Append, error) {
	record.Version = Version
	data, err := proto.Marshal(record)
	if err != nil {
		return store.Append{}, fmt.Errorf("encoding a record: %w", err)
	}
	return store.Append{Stream: store.Decisions, Data: data}, nil
}

// At returns the record that a cursor, such as a receipt's, belongs to. If retention has removed it,
// the error is of kind [fault.Trimmed].
func At(ctx context.Context, s store.Store, cursor store.Cursor) (*saysov1.Record, error) {
	entries, err := s.Read(ctx, store.Range{Stream: store.Decisions, From: cursor, Inclusive: true, Limit: 1})
	if err != nil {
		return nil, failure(err)
	}
	if len(entries) == 0 || entries[0].Cursor != cursor {
		return nil, fault.Trimmed.Errorf("the record at %s is no longer kept", cursor)
	}
	return decode(entries[0])
}

var errUndecodable = errors.New("a record is damaged: run `sayso decisions verify`")

func decode(entry store.Entry) (*saysov1.Record, error) {
	record := new(saysov1.Record)
	if err := proto.Unmarshal(entry.Data, record); err != nil {
		return nil, fmt.Errorf("at %s: %w", entry.Cursor, errUndecodable)
	}
	if record.GetVersion() > Version {
		return nil, fmt.Errorf("the record at %s has version %d, and this sayso reads up to %d: upgrade sayso", entry.Cursor, record.GetVersion(), Version)
	}
	if d := record.GetDecision(); d != nil {
		d.Cursor = string(entry.Cursor)
	}
	return record, nil
}

// failure gives an error of the store its kind.
func failure(err error) error {
	switch {
	case err == nil, fault.KindOf(err) != "", errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, store.ErrTrimmed):
		return fault.Trimmed.Errorf("retention has removed records after this cursor: start again from the oldest record, or from now")
	case errors.Is(err, store.ErrCursor):
		return fault.Invalid.Errorf("that is not a cursor of this server: pass one that a page or a watch returned, unchanged")
	default:
		return fault.Unavailable.Errorf("cannot read the record: %v", err)
	}
}
