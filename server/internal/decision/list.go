package decision

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/server/internal/fault"
	"github.com/sayso-gate/sayso/server/internal/store"
)

// The bounds of a page. It stays below the 4 MB that a gRPC client accepts by default.
const (
	defaultLimit = 100
	maxLimit     = 1000
	pageBytes    = 2 << 20
	eventBytes   = 512 << 10
	workRecords  = 50_000
	workBytes    = 64 << 20
)

// List returns a page of decisions. Its events include every answer that they got at a harness's own prompt.
func (l *Log) List(ctx context.Context, req *saysov1.DecisionServiceListRequest, visible Visible) (*saysov1.DecisionServiceListResponse, error) {
	if req.GetLimit() < 0 {
		return nil, fault.Invalid.Errorf("the limit is %d: give one from 1 to %d", req.GetLimit(), maxLimit)
	}
	limit := int(min(cmp.Or(req.GetLimit(), defaultLimit), maxLimit))
	match, err := newFilter(req.GetFilter())
	if err != nil {
		return nil, err
	}
	v, err := l.view(ctx)
	if err != nil {
		return nil, failure(err)
	}
	w := v.walk(match.mayMatch)
	w.backward, w.first = !req.GetOldestFirst(), limit+1
	end := v.end
	if req.GetPage() != "" {
		if end, err = w.resume(req.GetPage()); err != nil {
			return nil, err
		}
	}

	page := &saysov1.DecisionServiceListResponse{Cursor: string(end)}
	var events []*saysov1.Event
	var records, read, size, eventSize int
	err = w.each(ctx, l.store, func(entry store.Entry, f *facts) error {
		if records >= workRecords || read >= workBytes {
			return errStop
		}
		records, read = records+1, read+len(entry.Data)
		if f.isEvent && eventSize >= eventBytes || !f.isEvent && !match.matches(f) {
			return nil
		}
		record, ok, err := visible.readable(decode(entry))
		switch {
		case !ok:
			return err
		case f.isEvent:
			events, eventSize = append(events, record.GetEvent()), eventSize+len(entry.Data)
		case len(page.Decisions) == limit || size >= pageBytes:
			return errStop
		default:
			page.Decisions, size = append(page.Decisions, record.GetDecision()), size+len(entry.Data)
		}
		return nil
	})
	if err != nil {
		return nil, failure(err)
	}
	if !w.done() {
		page.NextPage = w.token(end)
	}
	page.Events = about(page.Decisions, events)
	return page, failure(l.addPromptAnswers(ctx, v, page, visible))
}

// addPromptAnswers looks beyond a page for the answers that its prompts still lack, all in one walk.
func (l *Log) addPromptAnswers(ctx context.Context, v *view, page *saysov1.DecisionServiceListResponse, visible Visible) error {
	lacking, oldest := map[string]uint32{}, v.end // each prompt's term, by its decision's id
	for _, d := range page.GetDecisions() {
		if d.GetVerdict() == saysov1.Verdict_VERDICT_ASK {
			lacking[d.GetId()], oldest = textTerm(termEventDecision, []byte(d.GetId())), min(oldest, store.Cursor(d.GetCursor()))
		}
	}
	answers := func(e *saysov1.Event) bool { return e.GetKind() == saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED }
	for _, e := range page.GetEvents() {
		if answers(e) {
			delete(lacking, e.GetDecisionId())
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	terms := slices.Collect(maps.Values(lacking))
	w := v.walk(func(s *seal) bool { return slices.ContainsFunc(terms, s.has) })
	w.start = oldest
	return w.each(ctx, l.store, func(entry store.Entry, f *facts) error {
		if _, wanted := lacking[string(f.id)]; !f.isEvent || !wanted {
			return nil
		}
		record, ok, err := visible.readable(decode(entry))
		if ok && answers(record.GetEvent()) {
			page.Events = append(page.Events, record.GetEvent())
		}
		return err
	})
}

// readable reports whether to show a record that was just decoded. A damaged one is left out, so that it cannot
// hide the others; Verify reports it.
func (v Visible) readable(record *saysov1.Record, err error) (*saysov1.Record, bool, error) {
	if errors.Is(err, errUndecodable) {
		return nil, false, nil
	}
	return record, err == nil && record.GetEntry() != nil && v.shows(record), err
}

// about returns the events that concern one of the decisions.
func about(decisions []*saysov1.Decision, events []*saysov1.Event) []*saysov1.Event {
	if len(events) == 0 {
		return nil
	}
	ids := map[string]bool{}
	for _, d := range decisions {
		ids[d.GetId()], ids[d.GetApprovalId()] = true, true
	}
	delete(ids, "")
	return slices.DeleteFunc(events, func(e *saysov1.Event) bool { return !ids[e.GetDecisionId()] && !ids[e.GetApprovalId()] })
}

// token names the rest of the walk, and the end of the stream when its first page was read.
func (w *walk) token(end store.Cursor) string {
	if w.backward {
		return "older." + string(w.end) + "." + string(end)
	}
	return "newer." + string(w.start) + "." + string(end)
}

// resume continues from a token, and returns its end of the stream.
func (w *walk) resume(token string) (store.Cursor, error) {
	direction, rest, _ := strings.Cut(token, ".")
	first, second, _ := strings.Cut(rest, ".")
	at, end := link{Cursor: store.Cursor(first)}, link{Cursor: store.Cursor(second)}
	switch sound := at.sound() && end.sound(); {
	case sound && direction == "older" && w.backward:
		w.end = at.Cursor
	case sound && direction == "newer" && !w.backward:
		if at.Cursor < w.start {
			return "", failure(store.ErrTrimmed)
		}
		w.start, w.end, w.strict = at.Cursor, end.Cursor, true
	default:
		return "", fault.Invalid.Errorf("that is not a page of this list: pass next_page unchanged, and keep the same order")
	}
	return end.Cursor, nil
}

// Get returns one decision and the later facts about it.
func (l *Log) Get(ctx context.Context, req *saysov1.DecisionServiceGetRequest, visible Visible) (*saysov1.DecisionServiceGetResponse, error) {
	id := []byte(strings.TrimSpace(req.GetId()))
	if len(id) == 0 {
		return nil, fault.Invalid.Errorf("give the id of a decision, as `sayso decisions list` shows it")
	}
	missing := fault.NotFound.Errorf("there is no decision %.80q that you may see; retention may have removed it", id)
	minted, ok := idTime(id)
	if !ok {
		return nil, missing
	}
	v, err := l.view(ctx)
	if err != nil {
		return nil, failure(err)
	}
	found := new(saysov1.DecisionServiceGetResponse)
	w := v.walk(func(s *seal) bool { return s.Earliest <= minted && minted <= s.Latest })
	err = w.each(ctx, l.store, func(entry store.Entry, f *facts) error {
		if !f.isDecision || !bytes.EqualFold(f.id, id) {
			return nil
		}
		record, err := decode(entry)
		if err == nil && visible.shows(record) {
			found.Decision = record.GetDecision()
		}
		return cmp.Or(err, errStop)
	})
	if err != nil {
		return nil, failure(err)
	}
	if found.Decision == nil {
		return nil, missing
	}
	found.Events, err = l.events(ctx, v, found.Decision, visible)
	return found, failure(err)
}

// events returns the events about a decision or its approval.
func (l *Log) events(ctx context.Context, v *view, d *saysov1.Decision, visible Visible) ([]*saysov1.Event, error) {
	id, approval := d.GetId(), d.GetApprovalId()
	byID, byApproval := textTerm(termEventDecision, []byte(id)), textTerm(termEventApproval, []byte(approval))
	var events []*saysov1.Event
	size := 0
	w := v.walk(func(s *seal) bool { return s.has(byID) || approval != "" && s.has(byApproval) })
	err := w.each(ctx, l.store, func(entry store.Entry, f *facts) error {
		if concerns := string(f.id) == id || approval != "" && string(f.approval) == approval; !f.isEvent || !concerns {
			return nil
		}
		if size += len(entry.Data); size > pageBytes {
			return errStop
		}
		record, ok, err := visible.readable(decode(entry))
		if ok {
			events = append(events, record.GetEvent())
		}
		return err
	})
	return events, err
}
