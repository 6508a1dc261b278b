package api

import (
	"context"
	"runtime"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
	"github.com/sayso-gate/sayso/internal/learn/history"
	"github.com/sayso-gate/sayso/internal/learn/report"
	"github.com/sayso-gate/sayso/internal/learn/suggest"
	"github.com/sayso-gate/sayso/server/internal/decision"
	"github.com/sayso-gate/sayso/server/internal/fault"
)

// One study of the record runs at a time, over at most so many of the newest decisions, and for at most so long.
const (
	maxStudied      = 200_000
	maxStudiedBytes = 256 << 20
	maxStudyTime    = 2 * time.Minute
	day             = 24 * time.Hour
)

func (s policyService) Suggest(ctx context.Context, req *saysov1.SuggestRequest) (*saysov1.SuggestResponse, error) {
	if req.GetMinAnswers() < 0 {
		return nil, fault.Invalid.Errorf("min_answers is %d: give 1 or more, or 0 for the default", req.GetMinAnswers())
	}
	var out *saysov1.SuggestResponse
	err := s.api.study(ctx, req.GetSince(), 30*day, saysov1.Phase_PHASE_CALL, func(ctx context.Context, source history.Source, coverage *saysov1.Coverage) error {
		files, mode, err := s.api.cfg.Policy.Files()
		if err != nil {
			return fault.Stale.Errorf("the policy's files do not load as they are now: see `sayso policy check`")
		}
		// Most of the processors are left to the calls.
		opts := suggest.Options{Files: files, Mode: mode, Answers: int(req.GetMinAnswers()), Workers: runtime.GOMAXPROCS(0) / 4}
		if out, err = suggest.Mine(ctx, source, opts); err == nil {
			out.Coverage = coverage
		}
		return err
	})
	return out, err
}

func (s decisionService) Report(ctx context.Context, req *saysov1.ReportRequest) (*saysov1.ReportResponse, error) {
	var out *saysov1.ReportResponse
	err := s.api.study(ctx, req.GetSince(), 7*day, saysov1.Phase_PHASE_UNSPECIFIED, func(ctx context.Context, source history.Source, coverage *saysov1.Coverage) (err error) {
		if out, err = report.Make(ctx, source, s.api.cfg.Policy.Current().Rules()); err == nil {
			out.Coverage = coverage
		}
		return err
	})
	return out, err
}

// study waits its turn, and hands over the decisions that the caller may see since a time or, without one, of a period.
func (a *API) study(ctx context.Context, since *timestamppb.Timestamp, period time.Duration, phase saysov1.Phase,
	read func(context.Context, history.Source, *saysov1.Coverage) error,
) error {
	select {
	case a.studying <- struct{}{}:
		defer func() { <-a.studying }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, maxStudyTime)
	defer cancel()
	now := a.cfg.Now()
	if since == nil {
		since = timestamppb.New(now.Add(-period))
	}
	filter := &saysov1.DecisionFilter{Phase: phase, Since: since, Until: timestamppb.New(now.Add(time.Second))}
	source, coverage, err := history.Latest(ctx, record{a.cfg.Decisions, visibleTo(tokenOf(ctx))}, filter, maxStudied, maxStudiedBytes)
	if err == nil {
		err = read(ctx, source, coverage)
	}
	if err != nil && ctx.Err() != nil {
		return fault.TooLarge.Errorf("reading that much of the record takes more than %v: give a later since", maxStudyTime)
	}
	return err
}

// record is the log as one token sees it.
type record struct {
	log     *decision.Log
	visible decision.Visible
}

func (r record) List(ctx context.Context, req *saysov1.DecisionServiceListRequest) (*saysov1.DecisionServiceListResponse, error) {
	return r.log.List(ctx, req, r.visible)
}
