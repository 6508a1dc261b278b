// Package sayso asks a sayso gate whether a tool call may run and whether its result may reach the model.
//
// [Dial] makes a client. [Client.Wrap] puts a tool function behind both checks; [Client.CheckCall] and
// [Client.CheckResult] are the two halves, for frameworks that have hooks of their own.
//
// A check cannot fail open, because it returns no error to ignore: whatever goes wrong comes back as a
// [Decision] that denies, with a message that names the cause and the fix.
package sayso

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	saysov1 "github.com/sayso-gate/sayso/gen/sayso/v1"
)

// maxAnswer bounds one message from the server. A rewritten call or result is as large as the original.
const maxAnswer = 256 << 20

// A Client is a connection to a gate. It reconnects by itself and is safe for concurrent use.
type Client struct {
	conn            *grpc.ClientConn
	gate            saysov1.GateServiceClient
	addr            string
	restartPatience time.Duration
}

// Dial returns a client and starts to connect in the background. It fails only if cfg is not valid:
// a server that is away shows in the first check.
func Dial(cfg Config) (*Client, error) {
	cfg = cfg.withDefaults()
	if !printable(cfg.Token) {
		return nil, errors.New("the token holds characters that no token has: set SAYSO_TOKEN to what `sayso token create` printed")
	}
	target, options, err := cfg.transport()
	if err != nil {
		return nil, err
	}
	options = append(options,
		grpc.WithPerRPCCredentials(bearer{authorization(cfg.Token)}),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxAnswer)),
		// Pings find a server that vanished while a call waits in silence for a person.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 30 * time.Second, Timeout: 15 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}),
	)
	conn, err := grpc.NewClient(target, append(options, cfg.DialOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", cfg.Addr, err)
	}
	conn.Connect()
	go prepareCodecs()
	return &Client{conn: conn, gate: saysov1.NewGateServiceClient(conn), addr: cfg.Addr, restartPatience: cfg.RestartPatience}, nil
}

// prepareCodecs has protobuf build its tables for a check while the connection is made and the server judges.
// Left to the first check, that is a twelfth of a hook's life.
var prepareCodecs = sync.OnceFunc(func() {
	proto.Size(&saysov1.CheckCallRequest{Call: &saysov1.ToolCall{Git: &saysov1.Git{}}, Seam: &saysov1.Seam{}})
	proto.Size(&saysov1.CheckCallResponse{Decision: &saysov1.Decision{Time: &timestamppb.Timestamp{}}})
})

// Conn returns the connection, for the generated clients of the other services. Calls on it carry the token.
func (c *Client) Conn() *grpc.ClientConn { return c.conn }

// Addr returns the address that the client asks.
func (c *Client) Addr() string { return c.addr }

// Close ends the connection. Checks that are under way deny; their approvals stay pending.
func (c *Client) Close() error { return c.conn.Close() }

type tokenKey struct{}

// WithToken returns a context whose requests present token in place of the client's own. An empty token presents
// none, so that a proxy never lends its own credential to a caller who brought none.
func WithToken(ctx context.Context, token string) context.Context {
	if !printable(token) {
		token = ""
	}
	return context.WithValue(ctx, tokenKey{}, authorization(token))
}

// bearer adds the token to every request.
type bearer struct{ header map[string]string }

func (b bearer) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	if header, ok := ctx.Value(tokenKey{}).(map[string]string); ok {
		return header, nil
	}
	return b.header, nil
}

// RequireTransportSecurity is false because [Config.Addr] decides where plain text is acceptable.
func (bearer) RequireTransportSecurity() bool { return false }

func authorization(token string) map[string]string {
	if token == "" {
		return nil
	}
	return map[string]string{"authorization": "Bearer " + token}
}

func printable(token string) bool {
	return !strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' })
}
