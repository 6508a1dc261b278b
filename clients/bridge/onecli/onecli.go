// Package onecli decides the credential requests that a OneCLI gateway holds for manual approval.
//
// The wire carries no reason, so the gate keeps it, in the same write as the deny, for the agent's failed result.
// The bridge itself keeps nothing: a request names its approval and its decision, so a restart picks both up again.
package onecli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/bridge/internal/link"
	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const (
	// maxRequests bounds the requests in progress, whose ids all go into each poll's URL.
	maxRequests = 1000
	maxPause    = 5 * time.Second
	// rollCall is how often a poll lists every request, to find those that have vanished. Pollers are not told.
	rollCall = 20 * time.Second
)

// Config describes a bridge.
type Config struct {
	// Gate asks with an agent token. If that is trusted, it asks on behalf of each of OneCLI's agents.
	Gate *sayso.Client
	// URL is OneCLI's API, which is asked where the gateway is unless GatewayURL says.
	URL, GatewayURL string
	// Key is the API key. An organisation's key also needs Workspace.
	Key, Workspace string
	// Agents maps an agent's id or external id to the sayso agent that its harness asks as. An agent that is not
	// listed goes by its external id or else its id, with the user and groups of the bridge's token.
	Agents map[string]*saysov1.Caller
	// OnlyListed leaves the requests of other agents to another poller.
	OnlyListed bool
	// NanoClaw, if set, is where the bridge serves OneCLI's approval routes, with what the rules leave open.
	// Run closes it.
	NanoClaw net.Listener
	// Started, if set, is called once the settings and the token are known to be valid.
	Started func()
	// Logger defaults to slog's.
	Logger *slog.Logger
}

type bridge struct {
	Config
	api   *api
	token *saysov1.Token
	desk  *desk // nil without NanoClaw
	work  sync.WaitGroup

	mu sync.Mutex
	// held has the requests in progress, each with the way to give it up.
	held map[string]context.CancelCauseFunc
}

// Run polls and decides until ctx ends, and then returns nil and leaves open approvals pending. It fails only for
// what no retry can mend, such as a key or a token that is refused from the start.
func Run(ctx context.Context, cfg Config) error {
	if cfg.NanoClaw != nil {
		defer cfg.NanoClaw.Close()
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	api, err := newAPI(cfg)
	if err != nil {
		return err
	}
	b := &bridge{Config: cfg, api: api, held: map[string]context.CancelCauseFunc{}}
	group, running := errgroup.WithContext(ctx)
	if cfg.NanoClaw != nil {
		b.desk = newDesk(cfg.Key)
		group.Go(func() error { return link.Serve(running, cfg.NanoClaw, b.desk.routes(), cfg.Logger) })
	}
	group.Go(func() error {
		if err := b.identify(running); err != nil {
			return err
		}
		if cfg.Started != nil {
			cfg.Started()
		}
		requests, stop := context.WithCancelCause(context.WithoutCancel(running))
		defer b.work.Wait()
		defer stop(link.ErrResumes)
		return b.poll(running, requests)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

// identify learns what the bridge's token may do, waiting for a gate that is away.
func (b *bridge) identify(ctx context.Context) error {
	for pause := (link.Backoff{Max: maxPause}); ; {
		who, err := saysov1.NewTokenServiceClient(b.Gate.Conn()).Whoami(ctx, &saysov1.WhoamiRequest{})
		if status.Code(err) == codes.Unavailable {
			if b.Logger.Warn("waiting for the gate", "error", b.Gate.Explain(err)); pause.Wait(ctx, 0) {
				continue
			}
		}
		if b.token = who.GetToken(); err == nil && len(b.Agents) > 0 && !b.token.GetTrusted() {
			return errors.New("mapping agents takes a trusted token: mint one with `sayso token create --role agent --name onecli --trusted`")
		}
		return b.Gate.Explain(err)
	}
}

// poll runs until ctx ends. The requests that it takes up live within their own context.
func (b *bridge) poll(ctx, requests context.Context) error {
	var (
		pause     = link.Backoff{Max: maxPause}
		accepted  bool
		listedAll time.Time
	)
	for ctx.Err() == nil {
		start, known := time.Now(), b.inProgress()
		var exclude []string
		if time.Since(listedAll) < rollCall {
			exclude = known
		}
		rows, err := b.api.pending(ctx, exclude)
		refusal, _ := errors.AsType[*refusedError](err)
		switch {
		case ctx.Err() != nil:
		case !accepted && refusal != nil && (refusal.code == http.StatusUnauthorized || refusal.code == http.StatusForbidden):
			return fmt.Errorf("%w: check the API key, and give an organisation's key a workspace", err)
		case err != nil:
			b.Logger.Warn("cannot poll OneCLI; trying again", "error", err)
			listedAll = time.Time{} // A gateway that restarts forgets its requests.
			pause.Wait(ctx, retryAfter(err))
		default:
			if accepted = true; exclude == nil {
				listedAll = time.Now()
				b.dropMissing(known, rows)
			}
			// One that was settled while the reply was on its way must not be taken for new.
			rows = slices.DeleteFunc(rows, func(r *row) bool { return slices.Contains(known, r.ID) })
			// A gateway that answers at once with nothing new must not make the loop spin.
			if b.takeUp(requests, rows) || len(exclude) < len(known) || time.Since(start) > time.Second {
				pause.Reset()
			} else {
				pause.Wait(ctx, 0)
			}
		}
	}
	return nil
}

func (b *bridge) inProgress() (ids []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id := range b.held {
		ids = append(ids, id)
	}
	return ids
}

func (b *bridge) dropMissing(expected []string, rows []*row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range expected {
		if drop := b.held[id]; drop != nil && !slices.ContainsFunc(rows, func(r *row) bool { return r.ID == id }) {
			drop(nil)
		}
	}
}

// takeUp starts to decide the rows that are new, and reports whether there were any.
func (b *bridge) takeUp(ctx context.Context, rows []*row) (found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range rows {
		if b.held[r.ID] != nil || len(b.held) >= maxRequests {
			continue
		}
		held, drop := context.WithCancelCause(ctx)
		b.held[r.ID], found = drop, true
		b.work.Go(func() {
			defer drop(nil)
			b.decide(held, r)
			b.mu.Lock()
			defer b.mu.Unlock()
			delete(b.held, r.ID)
		})
	}
	return found
}
