package onecli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sayso-gate/sayso/clients/bridge/internal/link"
)

const (
	// pollHold is how long the gateway holds a poll, and usualTTL how long it holds a request.
	pollHold = 30 * time.Second
	usualTTL = 180 * time.Second

	replyTime = 5 * time.Second
	maxReply  = 64 << 20
)

// api is a client of OneCLI's three approval routes.
type api struct {
	base, key, workspace string
	gateway              atomic.Pointer[url.URL]
}

func newAPI(cfg Config) (*api, error) {
	if cfg.Key == "" || strings.ContainsFunc(cfg.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("the OneCLI API key is missing or malformed: set ONECLI_API_KEY, or api_key in the configuration")
	}
	u, err := link.ParseURL(cmp.Or(cfg.GatewayURL, cfg.URL))
	if err != nil {
		return nil, fmt.Errorf("the address of OneCLI: %w", err)
	}
	a := &api{base: u.String(), key: cfg.Key, workspace: cfg.Workspace}
	if cfg.GatewayURL != "" {
		a.gateway.Store(u)
	}
	return a, nil
}

// A refusedError is a reply other than 200.
type refusedError struct {
	code       int
	retryAfter time.Duration
}

func (e *refusedError) Error() string {
	return fmt.Sprintf("OneCLI answered %d %s", e.code, http.StatusText(e.code))
}

func retryAfter(err error) time.Duration {
	if refusal, is := errors.AsType[*refusedError](err); is {
		return refusal.retryAfter
	}
	return 0
}

// exchange posts body, or gets if there is none, and returns the time by OneCLI's clock, or zero.
func (a *api) exchange(ctx context.Context, limit time.Duration, target, body string, reply any) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(ctx, method, target, strings.NewReader(body))
	if err != nil {
		return time.Time{}, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + a.key}, "Content-Type": {"application/json"}}
	if a.workspace != "" {
		req.Header.Set("X-Workspace-Id", a.workspace)
		req.Header.Set("X-Project-Id", a.workspace) // its name before OneCLI 2
	}
	resp, err := link.Client.Do(req)
	if err != nil {
		return time.Time{}, link.Cause(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if resp.StatusCode != http.StatusOK {
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After")) // Without one, the caller's own pause applies.
		return time.Time{}, &refusedError{code: resp.StatusCode, retryAfter: time.Duration(min(max(seconds, 0), 60)) * time.Second}
	}
	if err == nil && reply != nil && json.Unmarshal(text, reply) != nil {
		err = errors.New("the reply is not OneCLI's JSON: is this the right address?")
	}
	now, _ := http.ParseTime(resp.Header.Get("Date"))
	return now, err
}

func (a *api) discover(ctx context.Context) error {
	var reply struct{ URL string }
	if _, err := a.exchange(ctx, replyTime, a.base+"/v1/gateway-url", "", &reply); err != nil {
		return fmt.Errorf("asking %s for its gateway: %w", a.base, err)
	}
	u, err := link.ParseURL(reply.URL)
	if err != nil {
		return fmt.Errorf("%s names no usable gateway; set the gateway's URL yourself: %w", a.base, err)
	}
	a.gateway.Store(u)
	return nil
}

// pending waits for requests that are not excluded. It leaves out rows without a usable id, which cannot be answered.
func (a *api) pending(ctx context.Context, exclude []string) ([]*row, error) {
	if a.gateway.Load() == nil {
		if err := a.discover(ctx); err != nil {
			return nil, err
		}
	}
	target := a.gateway.Load().String() + "/v1/approvals/pending"
	if len(exclude) > 0 {
		target += "?exclude=" + url.QueryEscape(strings.Join(exclude, ","))
	}
	var reply struct {
		Requests       []json.RawMessage
		TimeoutSeconds float64
	}
	theirs, err := a.exchange(ctx, pollHold+replyTime, target, "", &reply)
	if err != nil {
		return nil, err
	}
	now, ttl := time.Now(), usualTTL
	if reply.TimeoutSeconds > 0 {
		ttl = time.Duration(min(reply.TimeoutSeconds, 24*60*60) * float64(time.Second))
	}
	if theirs.IsZero() || now.Sub(theirs).Abs() < 2*time.Second { // The header has only whole seconds.
		theirs = now
	}
	var rows []*row
	for _, raw := range reply.Requests {
		if r := parseRow(raw); r != nil {
			left := ttl
			if expires, err := time.Parse(time.RFC3339, r.ExpiresAt); err == nil {
				left = min(expires.Sub(theirs), ttl)
			}
			r.deadline = now.Add(max(left, time.Second)) // What is still listed can still be answered.
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func (a *api) decide(ctx context.Context, id, decision string) error {
	target := a.gateway.Load().String() + "/v1/approvals/" + url.PathEscape(id) + "/decision"
	_, err := a.exchange(ctx, replyTime, target, `{"decision":"`+decision+`"}`, nil)
	return err
}
