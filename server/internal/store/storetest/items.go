package storetest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sayso-gate/sayso/internal/testenv"
	"github.com/sayso-gate/sayso/server/internal/store"
)

func conditions(s *subject) {
	s.equal("an absent item", s.get("k"), store.Item{Key: "k"})
	first := s.put(set("k", "one", 0))
	s.equal("a new item", s.get("k"), store.Item{Key: "k", Version: first, Value: []byte("one")})
	s.refuses("creating it again", store.Write{Puts: []store.Put{set("k", "two", 0)}}, store.ErrConflict)
	second := s.put(set("k", "two", first))
	s.refuses("a stale put", store.Write{Puts: []store.Put{set("k", "three", first)}}, store.ErrConflict)
	s.refuses("a stale delete", store.Write{Puts: []store.Put{{Key: "k", Version: first}}}, store.ErrConflict)
	s.refuses("a stale check", store.Write{Checks: []store.Check{{Key: "k", Version: first}}}, store.ErrConflict)
	s.refuses("a check for absence", store.Write{Checks: []store.Check{{Key: "k"}}}, store.ErrConflict)
	s.refuses("a check of an absent item", store.Write{Checks: []store.Check{{Key: "other", Version: first}}}, store.ErrConflict)
	s.write(store.Write{Checks: []store.Check{{Key: "k", Version: second}, {Key: "other"}}})
	s.equal("the version after a check", s.get("k").Version, second)
	s.put(store.Put{Key: "k", Version: second})
	s.equal("a deleted item", s.get("k"), store.Item{Key: "k"})
	if third := s.put(set("k", "again", 0)); third <= second || second <= first {
		s.t.Errorf("versions %d, %d, %d do not rise", first, second, third)
	}
	both := s.put(set("k", "any", store.Any), set("new", "any", store.Any))
	items, err := s.Get(s.t.Context(), "new", "absent", "k")
	s.ok(err)
	s.equal("several items", items, []store.Item{
		{Key: "new", Version: both, Value: []byte("any")}, {Key: "absent"}, {Key: "k", Version: both, Value: []byte("any")},
	})
}

func allOrNothing(s *subject) {
	s.put(set("taken", "x", 0))
	w := store.Write{ID: "id", Puts: []store.Put{set("free", "x", 0, "index"), set("taken", "y", 0)}, Appends: entries("entry")}
	s.refuses("the write", w, store.ErrConflict)
	s.equal("its first put", s.get("free").Version, int64(0))
	s.equal("its index", s.keys(s.Scan(s.t.Context(), "index", "", 10)), []string{})
	s.equal("its append", s.read(store.Range{}), []string{})
	w.Puts[1].Version = store.Any
	s.equal("its id is spent", s.write(w).Repeated, false)
}

func ids(s *subject) {
	for i, w := range []store.Write{
		{ID: "with an append", Puts: []store.Put{set("a", "x", 0)}, Appends: entries("once")},
		{ID: "without", Puts: []store.Put{set("b", "x", 0)}},
	} {
		before, err := s.Written(s.t.Context(), w.ID)
		s.ok(err)
		s.equal("the receipt beforehand", before, store.Receipt{})
		first := s.write(w)
		s.equal("repeated", first.Repeated, false)
		s.equal("has a cursor", first.Cursor != "", i == 0)
		first.Repeated = true
		s.equal("the second receipt", s.write(w), first)
		after, err := s.Written(s.t.Context(), w.ID)
		s.ok(err)
		s.equal("the receipt afterwards", after, first)
	}
	s.append("twice", "twice")
	s.equal("the stream", s.read(store.Range{}), []string{"once", "twice", "twice"})
}

func oneIDAtOnce(s *subject) {
	var fresh atomic.Int32
	var writers errgroup.Group
	for i := range 200 {
		writers.Go(func() error {
			receipt, err := s.Write(s.t.Context(), store.Write{ID: strconv.Itoa(i / 20), Appends: entries("x")})
			if !receipt.Repeated {
				fresh.Add(1)
			}
			return err
		})
	}
	s.ok(writers.Wait())
	s.equal("fresh receipts", fresh.Load(), int32(10))
	s.equal("entries", len(s.read(store.Range{})), 10)
}

func noLostUpdate(s *subject) {
	var writers errgroup.Group
	for range 8 {
		writers.Go(func() error {
			for done := 0; done < 10; {
				items, err := s.Get(s.t.Context(), "count")
				if err != nil {
					return err
				}
				_, err = s.Write(s.t.Context(), store.Write{Puts: []store.Put{set("count", string(items[0].Value)+"|", items[0].Version)}})
				if err == nil {
					done++
				} else if !errors.Is(err, store.ErrConflict) {
					return err
				}
			}
			return nil
		})
	}
	s.ok(writers.Wait())
	s.equal("the count", len(s.get("count").Value), 80)
}

func anyBytes(s *subject) {
	for _, text := range []string{"a\x00b", "a\x00c", "\xff\xfe", "'; DROP TABLE items; --", "{tag}\r\n", "007", "7"} {
		version := s.write(store.Write{ID: text, Puts: []store.Put{set(text, text, 0, "índex %z")}, Appends: entries(text)}).Version
		s.equal("the item", s.get(text), store.Item{Key: text, Version: version, Value: []byte(text)})
		s.equal("the entry", s.read(store.Range{Backward: true, Limit: 1}), []string{text})
	}
	s.equal("the index", s.keys(s.Scan(s.t.Context(), "índex %z", "7", 10)), []string{"a\x00b", "a\x00c", "{tag}\r\n", "\xff\xfe"})
	s.put(set("empty", "", 0), set("large", strings.Repeat("x", 3<<20), 0))
	if empty := s.get("empty"); empty.Version == 0 || empty.Value == nil {
		s.t.Errorf("an empty value came back as %#v", empty)
	}
	s.equal("a large value's length", len(s.get("large").Value), 3<<20)
}

func indexes(s *subject) {
	scan := func(index, after string, limit int) []string {
		return s.keys(s.Scan(s.t.Context(), index, after, limit))
	}
	s.put(set("c", "3", 0, "open", "all"), set("a", "1", 0, "open", "all"), set("b", "2", 0, "all", "all"), set("d", "4", 0, "opened"))
	s.equal("open", scan("open", "", 10), []string{"a", "c"})
	s.equal("a page", scan("all", "", 2), []string{"a", "b"})
	s.equal("the next page", scan("all", "b", 2), []string{"c"})
	version := s.put(set("a", "moved", store.Any, "closed"), store.Put{Key: "c", Version: store.Any})
	s.equal("open afterwards", scan("open", "", 10), []string{})
	s.equal("all afterwards", scan("all", "", 10), []string{"b"})
	items, err := s.Scan(s.t.Context(), "closed", "", 10)
	s.ok(err)
	s.equal("closed", items, []store.Item{{Key: "a", Version: version, Value: []byte("moved")}})
}

func due(s *subject) {
	at := func(key string, in time.Duration) store.Put {
		return store.Put{Key: key, Version: store.Any, Value: []byte(key), Due: s.Now().Add(in)}
	}
	s.put(at("later", time.Hour), at("second", -time.Minute), at("third", -time.Second), at("first", -time.Hour), set("never", "x", 0))
	s.equal("due", s.keys(s.Due(s.t.Context(), 10)), []string{"first", "second", "third"})
	s.equal("still due", s.keys(s.Due(s.t.Context(), 2)), []string{"first", "second"})
	s.put(set("first", "done", store.Any), store.Put{Key: "second", Version: store.Any}, at("third", time.Hour))
	s.equal("due afterwards", s.keys(s.Due(s.t.Context(), 10)), []string{})
	if off := time.Since(s.Now()).Abs(); off > testenv.Patience {
		s.t.Errorf("the store's clock is off by %s", off)
	}
}

func expiry(s *subject) {
	past := s.Now().Add(-time.Second)
	puts := []store.Put{
		{Key: "kept", Value: []byte("x"), Indexes: []string{"all"}, Expires: past.Add(time.Hour)},
		{Key: "renewed", Value: []byte("x"), Expires: past},
		set("renewed", "x", store.Any, "all"),
	}
	for i := range 450 {
		puts = append(puts, store.Put{Key: fmt.Sprint("gone", i), Value: []byte("x"), Indexes: []string{"all"}, Due: past, Expires: past})
	}
	s.put(puts...)
	testenv.Eventually(s.t, "items to expire", func() bool { return len(s.keys(s.Due(s.t.Context(), 1))) == 0 })
	s.equal("what is left", s.keys(s.Scan(s.t.Context(), "all", "", 10)), []string{"kept", "renewed"})
	s.equal("an expired item", s.get("gone7").Version, int64(0))
}

func dump(s *subject) {
	hour := s.Now().Add(time.Hour).Truncate(time.Microsecond)
	puts := []store.Put{{Key: "full", Version: store.Any, Value: []byte("x"), Indexes: []string{"a", "b"}, Due: hour, Expires: hour.Add(time.Hour)}}
	for i := range 600 {
		puts = append(puts, set(strconv.Itoa(i), "y", store.Any))
	}
	s.put(puts...)
	got, want := map[string]store.Put{}, map[string]store.Put{}
	for _, put := range puts {
		want[put.Key] = put
	}
	s.ok(s.Dump(s.t.Context(), func(put store.Put) error {
		got[put.Key] = put
		return nil
	}))
	s.equal("the dump", got, want)
}
