package decision

import (
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// AddEvent makes the record of a later fact part of a write.
func AddEvent(w *store.Write, e *saysov1.Event) error {
	entry, err := Append(&saysov1.Record{Entry: &saysov1.Record_Event{Event: e}})
	if err == nil {
		w.Appends = append(w.Appends, entry)
	}
	return err
}
