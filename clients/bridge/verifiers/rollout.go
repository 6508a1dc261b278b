package verifiers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// What is forgotten past these limits is only a convenience: the gate keeps a rollout's order and its end.
const (
	maxRollouts = 4096
	keepCalls   = 64
)

type digest = [sha256.Size]byte

// A rollout is what this process knows of one bearer token. Holding turn guards everything but users.
type rollout struct {
	turn  chan struct{}
	users int

	session string
	// bound says that the token came from OpenSession. For any other, the handler opens the session.
	bound, opened, strict bool
	// stopped and failed say why the rollout has ended, if it has.
	stopped, failed string
	// recent holds the latest requests, oldest first.
	recent []seen
}

type seen struct{ phase, callID, tool, requestID string }

type rollouts struct {
	mu       sync.Mutex
	bySecret map[digest]*rollout
}

// enter waits for a rollout's turn, which requests get in the order in which they came.
func (all *rollouts) enter(ctx context.Context, gate *sayso.Client, secret string) (*rollout, error) {
	key := sha256.Sum256([]byte(secret))
	ro := all.use(key, nil)
	if ro == nil {
		who, err := saysov1.NewTokenServiceClient(gate.Conn()).Whoami(ctx, &saysov1.WhoamiRequest{})
		if err != nil {
			return nil, err
		}
		token := who.GetToken()
		if role := token.GetRole(); role != saysov1.Role_ROLE_AGENT && role != saysov1.Role_ROLE_ADMIN {
			return nil, status.Error(codes.PermissionDenied, "this route takes an agent token: mint one with `sayso token create --role agent`")
		}
		ro = all.use(key, &rollout{
			turn: make(chan struct{}, 1), session: cmp.Or(token.GetSessionId(), "verifiers-"+token.GetId()), bound: token.GetSessionId() != "",
		})
	}
	select {
	case ro.turn <- struct{}{}:
		return ro, nil
	case <-ctx.Done():
		all.release(ro)
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

func (all *rollouts) leave(ro *rollout) {
	<-ro.turn
	all.release(ro)
}

// use returns the rollout that a key has, or else fresh, which may be nil. One in use is never forgotten.
func (all *rollouts) use(key digest, fresh *rollout) *rollout {
	all.mu.Lock()
	defer all.mu.Unlock()
	ro := all.bySecret[key]
	if ro == nil && fresh != nil {
		for other, idle := range all.bySecret {
			if len(all.bySecret) < maxRollouts {
				break
			}
			if idle.users == 0 {
				delete(all.bySecret, other)
			}
		}
		ro, all.bySecret[key] = fresh, fresh
	}
	if ro != nil {
		ro.users++
	}
	return ro
}

func (all *rollouts) release(ro *rollout) {
	all.mu.Lock()
	defer all.mu.Unlock()
	ro.users--
}

// open makes a plain agent token's session, and makes it strict once its hooks turn out to report results.
func (ro *rollout) open(ctx context.Context, gate *sayso.Client, strict bool) error {
	if ro.bound || ro.opened && (ro.strict || !strict) {
		return nil
	}
	// The session's own token is not needed, so it lapses soon.
	if _, err := gate.OpenSession(ctx, sayso.SessionOptions{ID: ro.session, Strict: strict, TTL: time.Minute}); err != nil {
		if status.Code(err) == codes.FailedPrecondition {
			return status.Error(codes.FailedPrecondition, "this token's rollout has ended: use a new token")
		}
		return err
	}
	ro.opened, ro.strict = true, strict
	return nil
}

func (ro *rollout) close(ctx context.Context, gate *sayso.Client) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	if ro.open(ctx, gate, false) == nil { // The very first request may be the one that failed.
		_, _ = gate.CloseSession(ctx, ro.session) // If that fails, this process still refuses the rollout.
	}
	ro.recent = nil
}

// follow places a request in its rollout, and returns its request id. A hook's retry gets the id of its first try,
// and so the same decision.
func (ro *rollout) follow(req *request) (string, *failure) {
	call, id := &req.call, sayso.NewRequestID()
	for _, earlier := range ro.recent {
		switch {
		case earlier.callID != call.ID:
		case earlier.phase == req.Phase && req.retried:
			id = earlier.requestID
		case earlier.phase != before || req.Phase != after || earlier.tool == nameless:
		case call.Tool == nameless:
			call.Tool = earlier.tool
		case call.Tool != earlier.tool:
			return "", fatal(http.StatusBadRequest, "call %q was allowed as %q and reported as %q", call.ID, earlier.tool, call.Tool)
		}
	}
	call.SessionID = ro.session
	ro.recent = append(ro.recent[max(0, len(ro.recent)+1-keepCalls):], seen{req.Phase, call.ID, call.Tool, id})
	return id, nil
}
