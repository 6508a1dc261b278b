// Package zeroclaw is a WebSocket proxy for ZeroClaw's /ws/chat that answers its approval requests through the gate.
//
// Pending approvals belong to the socket that drives the turn, so the proxy has to be that socket. It holds no
// ZeroClaw credential: each client's own is passed on.
package zeroclaw

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sayso-gate/sayso/clients/bridge/internal/link"
	"github.com/sayso-gate/sayso/clients/sayso"
)

const (
	chatPath = "/ws/chat"
	dialTime = 10 * time.Second
	maxFrame = 32 << 20
)

// Config describes a proxy.
type Config struct {
	// Gate asks with an agent token.
	Gate *sayso.Client
	// URL is ZeroClaw's gateway, such as http://127.0.0.1:42617.
	URL string
	// Workspace is the folder that the agent's tools run in, for clients that name none. Home is its user's.
	Workspace, Home string
	// AllowOrigins are the other sites whose pages may connect, such as "https://ops.example.com".
	AllowOrigins []string
	// Started, if set, is called once the settings are known to be valid.
	Started func()
	// Logger defaults to slog's.
	Logger *slog.Logger
}

type proxy struct {
	Config
	gateway *url.URL
}

// Serve relays the clients that connect to l until ctx ends. It then hangs up, withdraws what is pending, and
// returns nil. It closes l.
func Serve(ctx context.Context, l net.Listener, cfg Config) error {
	defer l.Close()
	gateway, err := link.ParseURL(strings.NewReplacer("ws://", "http://", "wss://", "https://").Replace(cfg.URL))
	if err != nil {
		return fmt.Errorf("the address of ZeroClaw: %w", err)
	}
	gateway.Path = strings.TrimSuffix(gateway.Path, chatPath)
	cfg.Logger = cmp.Or(cfg.Logger, slog.Default())
	p := &proxy{Config: cfg, gateway: gateway}
	if cfg.Started != nil {
		cfg.Started()
	}

	// ZeroClaw's other routes can start turns and change its settings, which would lead round the gate.
	plain := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(gateway); r.SetXForwarded() },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.unreachable(w, err) },
	}
	mux := http.NewServeMux()
	mux.Handle("POST /pair", plain)
	mux.Handle("GET /health", plain)
	mux.HandleFunc("GET "+chatPath, p.chat)
	return link.Serve(ctx, l, mux, cfg.Logger)
}

func (p *proxy) unreachable(w http.ResponseWriter, err error) {
	p.Logger.Warn("cannot reach ZeroClaw", "url", p.gateway.String(), "error", link.Cause(err))
	http.Error(w, "sayso cannot reach ZeroClaw's gateway: check that it runs, and try again", http.StatusBadGateway)
}

func (p *proxy) chat(w http.ResponseWriter, r *http.Request) {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		http.Error(w, chatPath+" takes only WebSocket connections", http.StatusUpgradeRequired)
		return
	}
	query := r.URL.Query()
	c := &chat{
		proxy: p, agent: cmp.Or(query.Get("agent"), query.Get("agent_alias"), query.Get("agentAlias")),
		cwd:     cmp.Or(query.Get("cwd"), query.Get("workspace_dir"), query.Get("workspaceDir"), p.Workspace),
		pending: map[string]context.CancelFunc{}, pings: make(chan struct{}, 1),
	}
	if c.up = p.dial(w, r, c.pings); c.up == nil {
		return
	}
	defer c.up.CloseNow() //nolint:errcheck // It is closed already, unless the client was refused.
	var err error
	c.down, err = websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: strings.Fields(c.up.Subprotocol()), OriginPatterns: p.AllowOrigins})
	if err != nil {
		p.Logger.Warn("refused a client", "error", err)
		return
	}
	c.up.SetReadLimit(maxFrame)
	c.down.SetReadLimit(maxFrame)

	// Cancelling a read cuts its connection, so the reads outlive ctx, and end with a proper close.
	ctx, hangUp := context.WithCancelCause(r.Context())
	reads := context.WithoutCancel(ctx)
	var relays sync.WaitGroup
	relays.Go(func() { hangUp(relay(reads, c.up, c.down, func(f frame) bool { return c.fromGateway(ctx, f) }, nil)) })
	relays.Go(func() { hangUp(relay(reads, c.down, c.up, c.fromClient, func(f frame) { c.sent(ctx, f) })) })
	relays.Go(func() { c.relayPings(ctx) })
	<-ctx.Done()

	end := websocket.CloseError{Code: websocket.StatusGoingAway, Reason: "the other side has gone, or sayso's bridge is stopping"}
	if said, is := errors.AsType[websocket.CloseError](context.Cause(ctx)); is {
		end = said
	}
	for _, conn := range []*websocket.Conn{c.up, c.down} {
		relays.Go(func() { _ = conn.Close(end.Code, end.Reason) }) // The side that left cannot be told.
	}
	relays.Wait()
	c.work.Wait()
}

// dial connects to ZeroClaw as the client would have. If that fails, it answers the client and returns nil.
func (p *proxy) dial(w http.ResponseWriter, r *http.Request, pings chan<- struct{}) *websocket.Conn {
	target := p.gateway.JoinPath(chatPath)
	target.RawQuery = r.URL.RawQuery
	offered := strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ",")
	ctx, cancel := context.WithTimeout(r.Context(), dialTime)
	defer cancel()
	up, refusal, err := websocket.Dial(ctx, target.String(), &websocket.DialOptions{ //nolint:bodyclose // The library closes it.
		HTTPClient:   link.Client,
		HTTPHeader:   http.Header{"Authorization": r.Header.Values("Authorization")},
		Subprotocols: strings.Fields(strings.ReplaceAll(offered, ",", " ")),
		OnPingReceived: func(context.Context, []byte) bool {
			select {
			case pings <- struct{}{}:
			default:
			}
			return true
		},
	})
	switch {
	case err == nil:
	case refusal != nil && refusal.StatusCode >= http.StatusBadRequest:
		text, _ := io.ReadAll(refusal.Body) // It is the first kilobyte, in memory.
		http.Error(w, string(text), refusal.StatusCode)
	default:
		p.unreachable(w, err)
	}
	return up
}
