package decision

import (
	"sync"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// sharedBytes is the size of the records in one generation of [shared].
const sharedBytes = 1 << 20

// shared lets the watchers of a process read and decode each record once between them.
// It keeps two generations, and drops the older whenever the newer is full.
type shared struct {
	mu           sync.Mutex
	newer, older map[store.Cursor]*parsed
	bytes        int
}

// parsed is a record that several watchers use, and none may change.
type parsed struct {
	store.Entry
	facts facts

	once   sync.Once
	record *saysov1.Record
	err    error
}

// parse appends the parsed form of each entry to list.
func (s *shared) parse(list []*parsed, entries []store.Entry) []*parsed {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range entries {
		p := s.newer[entry.Cursor]
		if p == nil {
			p = s.older[entry.Cursor]
		}
		if p == nil {
			p = &parsed{Entry: entry}
			p.facts.read(entry.Data)
			if s.bytes += len(entry.Data) + 256; s.newer == nil || s.bytes > sharedBytes {
				s.older, s.newer, s.bytes = s.newer, map[store.Cursor]*parsed{}, 0
			}
			s.newer[entry.Cursor] = p
		}
		list = append(list, p)
	}
	return list
}

func (p *parsed) decode() (*saysov1.Record, error) {
	p.once.Do(func() { p.record, p.err = decode(p.Entry) })
	return p.record, p.err
}
