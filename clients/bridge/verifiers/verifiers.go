// Package verifiers serves POST /tool, the route that the tool hooks of verifiers' harnesses call.
//
// The bearer token names the rollout. Its calls are handled one at a time, and a stop or a failure ends it for good:
// its session is closed at the gate, so the end outlives a restart and holds on every replica.
package verifiers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sayso-gate/sayso/clients/sayso"
	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

const (
	maxBody  = 15 << 20 // with the call around it, a request to the gate stays under its 16 MiB
	readTime = time.Minute

	// The hooks of the phase dialect give up after 30 seconds, and those of the gate dialect after 120.
	phaseWait = 25 * time.Second
	gateWait  = 110 * time.Second
)

// Handler returns the route's handler. It passes each caller's token on, so gate needs none of its own.
func Handler(gate *sayso.Client) http.Handler {
	return &handler{gate: gate, rollouts: rollouts{bySecret: map[digest]*rollout{}}}
}

type handler struct {
	gate     *sayso.Client
	rollouts rollouts
}

// A failure is an answer other than 200.
type failure struct {
	code int
	text string
	// ends says that the rollout cannot go on.
	ends bool
}

func fatal(code int, format string, args ...any) *failure {
	return &failure{code: code, text: fmt.Sprintf(format, args...), ends: true}
}

// gateFailure words an error from the gate. The hooks retry 429 and 503, so those leave the rollout running.
func gateFailure(err error) *failure {
	if code := status.Code(err); code == codes.Unavailable || code == codes.Canceled {
		return &failure{code: http.StatusServiceUnavailable, text: "the gate is stopping or busy, or has lost its store: send the request again"}
	}
	code, passing := map[codes.Code]int{
		codes.Unauthenticated:    http.StatusUnauthorized,
		codes.PermissionDenied:   http.StatusForbidden,
		codes.FailedPrecondition: http.StatusConflict,
		codes.ResourceExhausted:  http.StatusTooManyRequests,
	}[status.Code(err)]
	return &failure{code: cmp.Or(code, http.StatusBadRequest), text: status.Convert(err).Message(), ends: !passing}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	a, f := h.serve(w, r)
	if f != nil {
		w.WriteHeader(f.code)
		_ = out.Encode(map[string]string{"error": f.text}) // A write fails only if the hook has gone.
		return
	}
	_ = out.Encode(a)
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) (answer, *failure) {
	arrived := time.Now()
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return answer{}, &failure{code: http.StatusUnauthorized, text: "send the rollout's secret, or an agent token, as Authorization: Bearer"}
	}
	ctx := sayso.WithToken(r.Context(), secret)
	ro, err := h.rollouts.enter(ctx, h.gate, secret)
	if err != nil {
		return answer{}, gateFailure(err)
	}
	defer h.rollouts.leave(ro)
	switch {
	case ro.stopped != "":
		return answer{Action: "stop", Reason: ro.stopped}, nil
	case ro.failed != "":
		return answer{}, &failure{code: http.StatusConflict, text: "this rollout has failed: " + ro.failed}
	}

	var a answer
	req, f := read(w, r, arrived)
	if f == nil {
		a, f = h.judge(ctx, ro, req)
	}
	switch {
	case f != nil && f.ends:
		ro.failed = f.text
		ro.close(ctx, h.gate)
	case a.Action == "stop":
		ro.stopped = a.Reason
		ro.close(ctx, h.gate)
	}
	return a, f
}

func read(w http.ResponseWriter, r *http.Request, arrived time.Time) (*request, *failure) {
	tooLarge := func() *failure {
		return fatal(http.StatusRequestEntityTooLarge, "a request holds at most %d MiB", maxBody>>20)
	}
	if r.ContentLength > maxBody {
		return nil, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTime)) // A server that has no deadlines brings its own limit.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, is := errors.AsType[*http.MaxBytesError](err); is {
		return nil, tooLarge()
	} else if err != nil {
		return nil, &failure{code: http.StatusRequestTimeout, text: "the request did not arrive whole: send it again"}
	}
	_ = control.SetReadDeadline(time.Time{})
	req, err := parse(body)
	if err != nil {
		return nil, fatal(http.StatusBadRequest, "%v", err)
	}

	query, wait := r.URL.Query(), phaseWait
	if req.Phase == "" {
		wait = gateWait
	}
	if query.Has("wait") {
		if wait, err = time.ParseDuration(query.Get("wait")); err != nil || wait < 0 {
			return nil, fatal(http.StatusBadRequest, "wait must be a duration, such as 90s or 10m")
		}
	}
	req.until, req.call.Cwd, req.call.Home = arrived.Add(wait), query.Get("cwd"), query.Get("home")
	req.retried = cmp.Or(r.Header.Get("X-Stainless-Retry-Count"), "0") != "0"
	return req, nil
}

func (h *handler) judge(ctx context.Context, ro *rollout, req *request) (answer, *failure) {
	if err := ro.open(ctx, h.gate, req.Phase != ""); err != nil {
		return answer{}, gateFailure(err)
	}
	id, f := ro.follow(req)
	if f != nil {
		return answer{}, f
	}
	opts := sayso.Options{
		RequestID: id,
		Seam:      sayso.Seam{ShowReason: true},
		Wait:      max(time.Until(req.until), sayso.NoWait),
		// The model's next try cannot be known for the same call, so nothing could collect a late yes.
		Final: req.call.Completeness != saysov1.Completeness_COMPLETENESS_UNSPECIFIED,
	}
	var d sayso.Decision
	withdrawal := sayso.Withdrawal{Call: &req.call}
	if req.Phase == after {
		// A hook that cannot replace a result can still halt the rollout, which withholds it too.
		opts.Seam.ReplaceResult, opts.Seam.AddContext = true, req.canAppend()
		d, withdrawal.Result = h.gate.CheckResult(ctx, req.call, req.result, opts), &req.result
	} else {
		d = h.gate.CheckCall(ctx, req.call, opts)
	}
	switch {
	case d.Err != nil:
		h.gate.Abandon(ctx, withdrawal)
		return answer{}, gateFailure(d.Err)
	case d.Detail.GetDecidedBy() == saysov1.DecidedBy_DECIDED_BY_SESSION:
		return answer{}, fatal(http.StatusBadRequest, "%s", d.Message)
	case d.Detail.GetStop() && !d.Allowed():
		return answer{Action: "stop", Reason: cmp.Or(d.Message, "Stopped by sayso.")}, nil
	}
	return req.answer(d)
}
