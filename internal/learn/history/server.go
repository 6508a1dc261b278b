package history

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const (
	pageSize  = 1000
	batchSize = 125
)

// A Server is the part of the DecisionService that reading takes.
type Server interface {
	List(context.Context, *saysov1.DecisionServiceListRequest) (*saysov1.DecisionServiceListResponse, error)
}

// FromServer reads the decisions that match a filter.
func FromServer(server Server, filter *saysov1.DecisionFilter) Source {
	return Source{read: func(ctx context.Context, yield func(batch) error) error {
		var first time.Time
		end := time.Now()
		request := &saysov1.DecisionServiceListRequest{Filter: filter, Limit: pageSize, OldestFirst: true}
		for {
			page, err := server.List(ctx, request)
			if err != nil {
				return err
			}
			for run := range slices.Chunk(answered(page), batchSize) {
				if first.IsZero() {
					first = run[0].GetTime().AsTime()
				}
				share := float64(run[len(run)-1].GetTime().AsTime().Sub(first)) / float64(max(end.Sub(first), 1))
				if err := yield(batch{func() ([]Entry, error) { return run, nil }, share}); err != nil {
					return err
				}
			}
			if request.Page = page.GetNextPage(); request.Page == "" {
				return nil
			}
		}
	}}
}

// answered returns a page's decisions, with the answers that were given at a harness's own prompt.
func answered(page *saysov1.DecisionServiceListResponse) []Entry {
	said := map[string][]*saysov1.Answer{}
	for _, e := range page.GetEvents() {
		if e.GetKind() == saysov1.EventKind_EVENT_KIND_PROMPT_ANSWERED && e.GetAnswer() != nil {
			said[e.GetDecisionId()] = []*saysov1.Answer{e.GetAnswer()}
		}
	}
	entries := make([]Entry, len(page.GetDecisions()))
	for i, d := range page.GetDecisions() {
		entries[i] = Entry{Decision: d, Said: said[d.GetId()]}
	}
	return entries
}

// Latest returns the decisions that match a filter or, if there are more than limit or they are larger than size in
// all, the newest of them.
func Latest(ctx context.Context, server Server, filter *saysov1.DecisionFilter, limit int64, size int) (Source, *saysov1.Coverage, error) {
	filter = proto.CloneOf(filter)
	coverage := &saysov1.Coverage{Since: filter.GetSince()}
	request := &saysov1.DecisionServiceListRequest{Filter: filter, Limit: pageSize}
	var oldest *timestamppb.Timestamp
	for {
		page, err := server.List(ctx, request)
		if err != nil {
			return Source{}, nil, err
		}
		for _, d := range page.GetDecisions() {
			if coverage.Cut = coverage.GetDecisions() >= limit || size <= 0; coverage.GetCut() {
				filter.Since, coverage.Since = oldest, oldest
				break
			}
			coverage.Decisions++
			oldest, size = d.GetTime(), size-proto.Size(d)
		}
		if request.Page = page.GetNextPage(); request.Page == "" || coverage.GetCut() {
			return FromServer(server, filter), coverage, nil
		}
	}
}
